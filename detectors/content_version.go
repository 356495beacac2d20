package detectors

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// mediaExtensions name the files that a diff leaves out. A name proves nothing, so they are searched wherever the source has them.
const mediaExtensions = ".png .jpg .jpeg .gif .webp .avif .heic .bmp .ico .icns .tif .tiff .psd .mp3 .mp4 .m4a .mov .avi .mkv .webm .ogg .wav .flac " +
	".ttf .otf .woff .woff2 .eot .pdf .zip .gz .tgz .bz2 .xz .zst .7z .rar .tar .jar .whl .nupkg .docx .xlsx .pptx .exe .dll .so .dylib .a .o " +
	".class .pyc .wasm .bin .iso .dmg .glb .mo .parquet .npy .npz .onnx .pt .safetensors .gguf .sqlite .db"

func isMedia(name string) bool { return clue.Among(path.Ext(name), mediaExtensions) }

// A version is one side of a changed file as text.
type version struct {
	text string
	// undecoded is set for a file marked as UTF-16. It is what a shell reads, which ignores the mark.
	undecoded string
	binary    bool
	// lines is set where text is only the lines of a hunk.
	lines []Line
}

// readVersion reads an absent file as an empty one.
func readVersion(from *files.Tree, filePath string, entry files.Entry) (version, error) {
	if !entry.IsFile() {
		return version{}, nil
	}
	data, err := from.Read(filePath, entry, int64(limit.TextSize.Max))
	if errors.Is(err, ErrTooLarge) || textSize(data) > limit.TextSize.Max {
		return version{}, tree.Past(limit.TextSize)
	}
	return limit.Await(from.Budget, len(data), func() version { return newVersion(data) }), err
}

// textSize is about the most that newVersion keeps. UTF-16 is kept twice, and grows by half when decoded.
func textSize(data []byte) int {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return (len(data) - bytes.Count(data, []byte{0})) * 5 / 2
	}
	return len(data)
}

func newVersion(data []byte) version {
	decoded := tree.Unicode(data)
	v := version{text: plainText(decoded), binary: bytes.IndexByte(data, 0) >= 0 && !utf8.ValidString(decoded)}
	if len(decoded) > len(data) || string(data[len(data)-len(decoded):]) != decoded {
		v.undecoded = plainText(string(data[len("\xff\xfe"):]))
	}
	return v
}

// plainText ends every line with a line feed, and drops NUL bytes as a shell does. It copies the text once at most.
func plainText(text string) string {
	if strings.IndexByte(text, 0) < 0 && strings.IndexByte(text, '\r') < 0 {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text) - strings.Count(text, "\x00"))
	var last byte
	for _, c := range []byte(text) {
		switch {
		case c == 0:
			continue
		case c == '\r':
			plain.WriteByte('\n')
		case c != '\n' || last != '\r':
			plain.WriteByte(c)
		}
		last = c
	}
	return plain.String()
}

// A search finds one kind of clue in a text.
type search func(text string) []clue.Clue

// find searches the reading of the file that shows more, so that a false mark hides nothing.
func (v version) find(budget *limit.Budget, in search) []clue.Clue {
	return limit.Await(budget, len(v.text), func() []clue.Clue {
		found := in(v.text)
		if v.undecoded != "" {
			if other := in(v.undecoded); len(other) > len(found) || slices.ContainsFunc(other, isPastCap) {
				return other
			}
		}
		return found
	})
}

// versionOf joins the lines of one side of a hunk.
func versionOf(lines []Line) version {
	var data []byte
	for _, line := range lines {
		data = append(append(data, line.Text...), '\n')
	}
	v := newVersion(data)
	v.lines = lines
	return v
}

// number returns the number in the file of a line of text.
func (v version) number(line int) int {
	if len(v.lines) == 0 {
		return line
	}
	return v.lines[min(max(line, 1), len(v.lines))-1].Number
}

// linesBeyond returns the lines that text has more often than other. Whole files and their hunks give the same.
func linesBeyond(text, other string) string {
	spare := map[string]int{}
	for line := range strings.Lines(other) {
		spare[strings.TrimSuffix(line, "\n")]++
	}
	var beyond strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if spare[line]--; spare[line] < 0 {
			beyond.WriteString(line + "\n")
		}
	}
	return beyond.String()
}
