package inbox

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/layout"
)

const (
	weeks = 12
	week  = 7 * 24 * time.Hour

	// These are in the units of the drawing in history.html.
	barStep, tallestBar, baseline = 30, 80, 100
)

// A chart has a bar for each week.
type chart struct {
	Title string
	Bars  []bar
}

type bar struct {
	Week time.Time
	// Label is empty for a week with nothing to show.
	Label        string
	X, Y, Height int
	// IsDated says that the axis names its week.
	IsDated bool
}

// firstWeek returns the Monday on which the charts begin.
func firstWeek(now time.Time) time.Time {
	return now.UTC().Truncate(week).Add(-(weeks - 1) * week) // the zero time is a Monday
}

// IsEmpty reports whether no week has anything to show.
func (c chart) IsEmpty() bool {
	return !slices.ContainsFunc(c.Bars, func(b bar) bool { return b.Label != "" })
}

// chartsOf counts each episode in the week in which it began. It returns none if there is no episode.
func chartsOf(episodes []store.Episode, first time.Time) []chart {
	if len(episodes) == 0 {
		return nil
	}
	var byWeek [weeks][]store.Episode
	for _, e := range episodes {
		at := min(e.Held.Sub(first)/week, weeks-1)
		byWeek[at] = append(byWeek[at], e)
	}
	draw := func(title string, measure func([]store.Episode) (size float64, label string)) chart {
		c, largest := chart{Title: title, Bars: make([]bar, weeks)}, 1.0
		var sizes [weeks]float64
		for i := range weeks {
			sizes[i], c.Bars[i].Label = measure(byWeek[i])
			largest = max(largest, sizes[i])
		}
		for i := range weeks {
			b := &c.Bars[i]
			b.Week, b.IsDated, b.Height = first.Add(time.Duration(i)*week), i%3 == 1, int(math.Ceil(sizes[i]/largest*tallestBar))
			b.X, b.Y = i*barStep, baseline-b.Height
		}
		return c
	}
	return []chart{
		draw("Holds by week", func(episodes []store.Episode) (float64, string) {
			if len(episodes) == 0 {
				return 0, ""
			}
			return float64(len(episodes)), strconv.Itoa(len(episodes))
		}),
		draw("Median wait for a release", func(episodes []store.Episode) (float64, string) {
			wait, isKnown := store.MedianWait(episodes)
			if !isKnown {
				return 0, ""
			}
			label, _, _ := strings.Cut(layout.Duration(wait), " ")
			return wait.Seconds(), label
		}),
	}
}
