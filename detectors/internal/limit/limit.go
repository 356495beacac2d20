// Package limit lists every cap on what a scan reads or keeps, and says what happens past each.
// None lets a change pass: it widens what counts as run, or it holds.
package limit

import (
	"fmt"
	"slices"
	"strconv"
)

// An Outcome is what happens past a cap.
type Outcome uint8

// The outcomes.
const (
	// Widens takes a coarser view that covers all that the exact one would, so that more may hold.
	Widens Outcome = iota
	// HoldsFile holds a change to the one file as holdgate/unreadable.
	HoldsFile
	// HoldsScan ends the scan, and holds the change as holdgate/limit.
	HoldsScan
	// Shortens cuts text that is only shown, or leaves out a remark. No finding is lost, and no id changes.
	Shortens
	// Slows gives up a saving, so that a scan takes longer. It finds the same.
	Slows
)

// A Cap is one limit.
type Cap struct {
	Max int
	// Bytes is set if Max is a size.
	Bytes bool
	// Of says what is counted, after the number: "changed files".
	Of      string
	Outcome Outcome

	index int
}

var all []*Cap

func declare(c Cap) *Cap {
	c.index = len(all)
	all = append(all, &c)
	return &c
}

// All returns every cap.
func All() []*Cap { return slices.Clone(all) }

// String names the cap as a finding and the manual do: "100,000 changed files".
func (c *Cap) String() string {
	switch {
	case c.Bytes && c.Max%(1<<20) == 0:
		return fmt.Sprintf("%d MiB %s", c.Max>>20, c.Of)
	case c.Bytes && c.Max%(1<<10) == 0:
		return fmt.Sprintf("%d KiB %s", c.Max>>10, c.Of)
	}
	number := strconv.Itoa(c.Max)
	for at := len(number) - 3; at > 0; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	if c.Bytes {
		number += " bytes"
	}
	return number + " " + c.Of
}
