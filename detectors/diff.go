package detectors

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/secret"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// sourceLines returns the lines of a version of a file. A diff only illustrates a finding, so what cannot be shown has none.
func (c *comparison) sourceLines(t *files.Tree, path string, entry files.Entry) []string {
	if !entry.IsFile() || c.diffed > limit.DiffText.Max {
		return nil
	}
	data, err := t.Read(path, entry, int64(limit.SurfaceSize.Max))
	c.diffed += len(data)
	// A private key spans lines, so Printable could not mask it.
	if text := tree.Text(data); err == nil && !strings.Contains(text, "\x00") && !strings.Contains(text, "PRIVATE KEY") {
		return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	return nil
}

// A diffLine has its numbers in both versions. In the one that lacks it, that is the number of the line after.
type diffLine struct {
	mark     byte
	old, new int
	text     string
}

// diffOf returns the lines that a change adds and removes, and the first of them in the new version, or 0.
func (s *scan) diffOf(change *surface.Change, before, after []string) (_ []string, line int) {
	if s.diffed > limit.DiffText.Max || change.Old != nil && before == nil || change.New != nil && after == nil {
		return nil, 0
	}
	olds, news := linesOf(change, change.Old, before), linesOf(change, change.New, after)
	// What comes to, or goes from, a list on one line edits that line.
	if old, current := soleLine(change.OldParent, before), soleLine(change.NewParent, after); len(olds)+len(news) == 1 && change.Relocation == 0 &&
		old > 0 && current > 0 && before[old-1] != after[current-1] {
		olds, news = []int{old}, []int{current}
	}
	// Many changes may share one long line, or an alias one long block.
	for _, side := range []struct {
		numbers []int
		source  []string
	}{{olds, before}, {news, after}} {
		if len(side.numbers) > 0 {
			for _, text := range side.source[side.numbers[0]-1 : side.numbers[len(side.numbers)-1]] {
				s.diffed += len(text) + 1
			}
		}
	}
	var lines []diffLine
	if len(olds) > 0 && len(news) > 0 {
		lines = compareLines(before[olds[0]-1:olds[len(olds)-1]], after[news[0]-1:news[len(news)-1]], olds[0], news[0])
	} else {
		for _, number := range olds {
			lines = append(lines, diffLine{'-', number, change.Line, before[number-1]})
		}
		for _, number := range news {
			lines = append(lines, diffLine{'+', 0, number, after[number-1]})
		}
	}
	if at := slices.IndexFunc(lines, func(l diffLine) bool { return l.mark != ' ' }); at >= 0 && change.New != nil {
		line = min(lines[at].new, len(after))
	}
	return unified(lines), line
}

// soleLine returns the line on which a list or a map and all its entries start, or 0 if there are several.
func soleLine(it *surface.Item, source []string) int {
	node := it.Value()
	if node == nil || node.Line > len(source) || len(node.Kids) > 0 && node.Kids[len(node.Kids)-1].Line != node.Line {
		return 0
	}
	return node.Line
}

// linesOf returns the numbers of the lines of one version of a changed value.
func linesOf(change *surface.Change, version *surface.Item, source []string) (numbers []int) {
	if version == nil {
		return nil
	}
	first, last := extent(version.Node, source)
	if change.Relocation == surface.Renamed {
		last = first
	}
	apart := map[int]int{}
	if change.IsHeader() {
		change.Walk(version, func(it *surface.Item) {
			for _, kid := range it.Kids {
				if kid.IsToldApart() {
					start, end := extent(kid.Node, source)
					apart[start] = end
				}
			}
		})
	}
	for number := first; number >= 1 && number <= last; number++ {
		// A blank line after a unit that is told apart would be a hunk of its own.
		if end, isApart := apart[number]; isApart && number > first {
			number = max(number, end)
		} else if number == first || numbers[len(numbers)-1] == number-1 || strings.TrimSpace(source[number-1]) != "" {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// extent returns the first and last line of a value. Parsers give only where each starts, so its end is told by indentation.
func extent(node *tree.Node, source []string) (first, last int) {
	if node.Kind == tree.Code {
		return 1, len(source)
	}
	first = node.Line
	if first < 1 || first > len(source) {
		return 0, 0
	}
	if len(node.Kids) == 0 && node.Text != "" && strings.Contains(source[first-1], node.Text) {
		return first, first
	}
	node.Walk(func(n *tree.Node) { last = max(last, n.Line) })
	margin := " \t"
	if node.Key != "" {
		// The entries of a map in a list stand under its first, not under the dash.
		margin += "-"
	}
	depth := len(source[first-1]) - len(strings.TrimLeft(source[first-1], margin))
	last = min(last, len(source))
	for number := last + 1; number <= len(source); number++ {
		if bare := strings.TrimLeft(source[number-1], " \t"); bare != "" && len(source[number-1])-len(bare) <= depth {
			break
		} else if bare != "" {
			last = number
		}
	}
	return first, last
}

// compareLines numbers the two parts from oldLine and newLine, and keeps one unchanged line round each change.
func compareLines(before, after []string, oldLine, newLine int) (lines []diffLine) {
	text := func(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }
	const headerLines = 3
	all := strings.Split(string(diff.Diff("", text(before), "", text(after))), "\n")
	var next diffLine
	for i := headerLines; i < len(all)-1; i++ {
		if header := strings.FieldsFunc(all[i], func(r rune) bool { return strings.ContainsRune("@-+, ", r) }); all[i][0] == '@' {
			next.old, _ = strconv.Atoi(header[0])
			next.new, _ = strconv.Atoi(header[2])
			next.old, next.new = next.old+oldLine-1, next.new+newLine-1
			continue
		}
		next.mark, next.text = all[i][0], all[i][1:]
		if next.mark != ' ' || strings.IndexAny(all[i-1], "+-") == 0 || strings.IndexAny(all[i+1], "+-") == 0 {
			lines = append(lines, next)
		}
		if next.mark != '+' {
			next.old++
		}
		if next.mark != '-' {
			next.new++
		}
	}
	return lines
}

// unified writes lines as the hunks of a unified diff, each line printable. If one has a credential it writes none.
func unified(lines []diffLine) (out []string) {
	left := max(0, len(lines)-limit.DiffLines.Max)
	lines = lines[:len(lines)-left]
	for len(lines) > 0 {
		size, olds, news := 0, 0, 0
		for _, l := range lines {
			if size > 0 && (l.mark != '+' && l.old != lines[0].old+olds || l.mark != '-' && l.new != lines[0].new+news) {
				break
			}
			if size++; l.mark != '+' {
				olds++
			}
			if l.mark != '-' {
				news++
			}
		}
		out = append(out, fmt.Sprintf("@@ -%d,%d +%d,%d @@", lines[0].old, olds, lines[0].new, news))
		for _, l := range lines[:size] {
			if secret.MayBeInKey(l.text) {
				return nil
			}
			text := Printable(strings.ReplaceAll(strings.TrimRight(l.text, " \t"), "\t", "    "))
			if len(text) > limit.DiffWidth.Max {
				text = strings.ToValidUTF8(text[:limit.DiffWidth.Max], "") + "…"
			}
			out = append(out, string(l.mark)+text)
		}
		lines = lines[size:]
	}
	if left > 0 {
		out = append(out, fmt.Sprintf("@@ and %d more …", left))
	}
	return out
}
