package signal

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// offScreen is a width of blank space that no alignment needs and few diff views show.
const offScreen = 120

// padding finds the code that blank space pushes off screen.
func padding(text string) []clue.Clue {
	var found []clue.Clue
	var meter clue.Meter
	number := 0
	for line := range strings.Lines(text) {
		number++
		if len(line) < offScreen/8 || isComment(line) {
			continue
		}
		if !meter.Keeps(found) {
			break
		}
		width := 0
		for i, r := range line {
			switch {
			case r == '\t':
				width += 4
			case r == ' ' || r == '\u00A0' || r == '\u3000' || r >= '\u2000' && r <= '\u200A':
				width++
			case width >= offScreen && !isComment(line[i:]) && len(strings.Trim(line[i:], " \t\n\\|")) > 2:
				found, width = append(found, newClue(Padded, line[i:], number)), -len(line)*4
			case width > 0:
				width = 0
			}
		}
	}
	return meter.Result(found, text)
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}
