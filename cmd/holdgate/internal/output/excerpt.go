package output

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/holdgate/holdgate/detectors"
)

const (
	// maxExcerpts bounds the reads, each of which may be a request to GitHub.
	maxExcerpts   = 50
	maxSourceSize = 1 << 20
	contextLines  = 1
	lineWidth     = 100

	credentialRule = "secret/credential"
)

// keyMaterial matches a line of a private key. A key spans lines, so
// Printable cannot mask it in an excerpt.
var keyMaterial = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ \t"'\x60#]*[A-Za-z0-9+/=]{60,76}(\\n)?[ \t\r\n"'\x60,+\\]*$`)
})

// A source reads excerpts from the judged tree, each folder and file at most once. An excerpt only
// illustrates a verdict already reached, so what cannot be read has none, and is not an error.
type source struct {
	head    detectors.Snapshot
	folders map[string][]detectors.Entry // by id
	files   map[string][]string          // by path; nil for a file that is not to be shown
	asked   int
}

func newSource(result Result) *source {
	s := &source{head: result.Head, folders: map[string][]detectors.Entry{}, files: map[string][]string{}}
	for _, f := range result.Report.Findings {
		if f.Rule == credentialRule {
			s.files[f.Path] = nil
		}
	}
	return s
}

// excerpt returns the lines around a finding, or none.
func (s *source) excerpt(ctx context.Context, f detectors.Finding) excerpt {
	if s.head == nil || f.Line < 1 || s.asked == maxExcerpts {
		return nil
	}
	s.asked++
	lines, known := s.files[f.Path]
	if !known {
		lines = s.read(ctx, f.Path)
		s.files[f.Path] = lines
	}
	if f.Line > len(lines) {
		return nil
	}
	return newExcerpt(lines, f.Line)
}

func (s *source) read(ctx context.Context, path string) []string {
	entry := s.find(ctx, path)
	if entry.Mode != detectors.ModeFile && entry.Mode != detectors.ModeExecutable {
		return nil
	}
	data, err := s.head.Blob(ctx, entry.ID, maxSourceSize)
	if err != nil {
		return nil
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || strings.Contains(text, "\x00") || strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	lines := slices.Collect(strings.Lines(text))
	if slices.ContainsFunc(lines, func(line string) bool { return len(line) >= 60 && keyMaterial().MatchString(line) }) {
		return nil
	}
	return lines
}

// find returns the zero Entry if nothing can be found at path.
func (s *source) find(ctx context.Context, path string) detectors.Entry {
	entry := detectors.Entry{Mode: detectors.ModeTree, ID: s.head.Root()}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != detectors.ModeTree {
			return detectors.Entry{}
		}
		entries, known := s.folders[entry.ID]
		if !known {
			entries, _ = s.head.Tree(ctx, entry.ID)
			s.folders[entry.ID] = entries
		}
		at := slices.IndexFunc(entries, func(e detectors.Entry) bool { return e.Name == name })
		if at < 0 {
			return detectors.Entry{}
		}
		entry = entries[at]
	}
	return entry
}

// An excerpt is a few lines of a file, printable and cut to lineWidth.
type excerpt []detectors.Line

// newExcerpt leaves out blank neighbours, and the indentation that all the lines share.
func newExcerpt(lines []string, marked int) excerpt {
	var e excerpt
	var margins []int
	for number := max(marked-contextLines, 1); number <= min(marked+contextLines, len(lines)); number++ {
		text := detectors.Printable(strings.ReplaceAll(strings.TrimRight(lines[number-1], " \t\r\n"), "\t", indent))
		if text != "" || number == marked {
			e = append(e, detectors.Line{Number: number, Text: text})
			margins = append(margins, len(text)-len(strings.TrimLeft(text, " ")))
		}
	}
	for i, line := range e {
		e[i].Text = line.Text[slices.Min(margins):]
		if cut := fmt.Sprintf("%.*s", lineWidth, e[i].Text); cut != e[i].Text {
			e[i].Text = cut + "…"
		}
	}
	return e
}

// shows reports whether all of the evidence can be read in the excerpt.
func (e excerpt) shows(evidence string) bool {
	// The evidence for a line that a script gains is written as in a diff.
	evidence = strings.TrimPrefix(evidence, "+ ")
	return slices.ContainsFunc(e, func(line detectors.Line) bool { return strings.Contains(line.Text, evidence) })
}

func (e excerpt) text(marked int, colours palette, accent style) string {
	var text strings.Builder
	for _, line := range e {
		gutter := fmt.Sprintf("%*d │ ", len(strconv.Itoa(e[len(e)-1].Number)), line.Number)
		if line.Number == marked {
			text.WriteString(indent + colours.paint(accent, "> "+gutter) + colours.paint(bold, line.Text) + "\n")
		} else {
			text.WriteString(indent + colours.paint(faint, "  "+gutter+line.Text) + "\n")
		}
	}
	return text.String()
}
