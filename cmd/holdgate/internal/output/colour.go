package output

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/holdgate/holdgate/detectors"
)

// A style is the parameters of a terminal's SGR sequence. The basic colours follow the user's theme, light or dark.
type style string

const (
	bold    style = "1"
	faint   style = "2"
	red     style = "1;31"
	green   style = "1;32"
	yellow  style = "1;33"
	blue    style = "1;34"
	magenta style = "1;35"
	cyan    style = "36"
	added   style = "32"
	removed style = "31"
)

var (
	verdictStyles = map[detectors.Verdict]style{detectors.Pass: green, detectors.Hold: red}
	diffStyles    = map[byte]style{'+': added, '-': removed}
	holdStyles    = map[detectors.Severity]style{detectors.Critical: magenta, detectors.High: red, detectors.Medium: yellow, detectors.Low: blue}
)

func findingStyle(f detectors.Finding) style {
	if s, ok := holdStyles[f.Severity]; ok && f.Hold {
		return s
	}
	return cyan
}

// A palette paints text. The zero palette leaves it plain.
type palette struct{ enabled bool }

func paletteFor(w io.Writer) palette { return palette{isTerminal(w) && wantsColour()} }

func isTerminal(w io.Writer) bool {
	if stream, ok := w.(*Stream); ok {
		w = stream.to
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

func (p palette) paint(s style, text string) string {
	if !p.enabled || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
