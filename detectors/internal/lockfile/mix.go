package lockfile

import (
	"fmt"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Mix is the format of mix.lock.
var Mix = reduce("a Mix lockfile", parseMix, nil, readMix)

// mixLiteral matches the next piece of literal data. Its groups are a string's text and an atom's name.
var mixLiteral = clue.Pattern(`^(?:\s+|#.*|%\{|=>|[\[\]{},]|:?"([^"\\#\n]*)":?|:(\w+)|\w+:\s|\d+|true\b|false\b|nil\b)`)

// parseMix lists the strings and atoms of a file. Mix evaluates it as Elixir, so anything but
// literals is an error.
func parseMix(text string, _ tree.Keep) (*tree.Node, error) {
	root := &tree.Node{Kind: tree.List}
	number, pieces := 0, 0
	for line := range strings.Lines(text) {
		number++
		for line != "" {
			if pieces++; pieces > limit.LockValues.Max {
				return nil, tree.Past(limit.LockValues)
			}
			match := mixLiteral().FindStringSubmatch(line)
			if match == nil {
				return nil, fmt.Errorf("line %d is more than literal data", number)
			}
			if word := match[1] + match[2]; word != "" {
				root.Kids = append(root.Kids, &tree.Node{Kind: tree.String, Line: number, Text: word})
			}
			line = line[len(match[0]):]
		}
	}
	return root, nil
}

// readMix finds each {:git, ADDRESS, REVISION}. A registry is named only by an alias that the user sets.
func readMix(s *sources, root *tree.Node) {
	for words := root.Kids; len(words) > 2; words = words[1:] {
		if words[0].Text == "git" && strings.ContainsAny(words[1].Text, ":/") {
			s.address(words[1].Line, words[1].Text, words[2].Text)
		}
	}
}
