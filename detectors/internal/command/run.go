package command

import (
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A source is the text that statements were parsed from.
type source struct {
	text    string
	dialect Dialect
	// firstLine is 0 for a script within another, whose calls keep the line of that one's.
	firstLine int
	// invokes is set on a line of PowerShell that has the call operator.
	invokes bool
}

func (in *source) textOf(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(in.text))
	return in.text[min(int(node.Pos().Offset()), end):end]
}

// Run reads a script whose first line has the given number, or 0 if it stands within the call
// being read. What does not parse is read line by line, as a shell runs it up to the fault.
// It reports whether the script parsed as a whole.
func (s *Shell) Run(text string, dialect Dialect, line int) (parsed bool) {
	s.nest(text, func() {
		text := forParser(text)
		if dialect != POSIX {
			s.runLines(source{text: s.respell(text, dialect), dialect: dialect, firstLine: line})
			return
		}
		parsed = true
		for piece := range tree.ShellPieces(withoutTemplates(text)) {
			if in := (source{text: piece, firstLine: line}); !s.runParsed(in) {
				parsed = false
				s.runLines(in)
			}
			if line > 0 {
				line += strings.Count(piece, "\n")
			}
			if s.budget.Err() != nil {
				return
			}
		}
	})
	if len(s.nested) == 0 && s.endedAt == 0 {
		s.runDeferred()
	}
	return parsed
}

// forParser drops NULs, as a shell does, and replaces the bytes that are not UTF-8, which a shell takes and the parser refuses.
func forParser(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(strings.ReplaceAll(text, "\x00", ""), wordBreak, " "), "?")
}

// nest runs something that is known by a text, unless that is already being run.
func (s *Shell) nest(text string, run func()) {
	if text == "" || slices.Contains(s.nested, text) || !s.budget.Allows(limit.CommandNesting, len(s.nested)) {
		return
	}
	s.nested = append(s.nested, text)
	run()
	s.nested = s.nested[:len(s.nested)-1]
}

// runParsed runs text if it parses.
func (s *Shell) runParsed(in source) bool {
	file := in.parse(s.budget, s.start.Parses)
	if file == nil {
		return false
	}
	outer := s.context
	s.source, s.pipeline, s.input, s.captured = &in, "", Value{}, false
	s.statements(file.Stmts)
	s.source, s.pipeline, s.input, s.captured = outer.source, outer.pipeline, outer.input, outer.captured
	return true
}

var (
	compoundPart   = clue.Pattern(`^[^\s()]*\*[^\s()]*\)|(?:^|;|&&|\|\|)\s*(?:(?:if|then|elif|else|while|until|do)\s|\{)?|<<-?\S+|(?:&&|\|\|?)\s*$`)
	withoutNesting = strings.NewReplacer("$(", ";", "(", ";", ")", " ", "{ ", " ", " }", " ", "`", " ", `"`, "", "'", "")
	withoutQuotes  = strings.NewReplacer("`", " ", `"`, "", "'", "")
)

// runLines reads each line by itself, and takes one that does not parse apart until its parts do.
func (s *Shell) runLines(in source) {
	for number, line := range LogicalLines(in.text) {
		if !s.spend(stepsPerLine) {
			return
		}
		part := source{dialect: in.dialect, invokes: in.dialect == PowerShell && strings.Contains(line, "&") && callOperator().MatchString(line)}
		if in.firstLine > 0 {
			part.firstLine = in.firstLine + number - 1
		}
		run := func(text string) bool {
			part.text = text
			return strings.TrimSpace(text) == "" || s.runParsed(part)
		}
		if s.runGrouped(line, part) {
			continue
		}
		if line = strings.TrimLeft(line, " \t@&"); run(line) {
			continue
		}
		for _, command := range compoundPart().Split(line, -1) {
			if !run(command) && !run(withoutNesting.Replace(command)) {
				for piece := range strings.FieldsFuncSeq(withoutQuotes.Replace(command), func(r rune) bool { return strings.ContainsRune(";&|(){}", r) }) {
					run(piece[:strings.IndexAny(piece+">", "<>")])
				}
			}
		}
	}
}

// runGrouped runs a line of a Windows shell as its groups have it, if the reader follows paths and that parses.
func (s *Shell) runGrouped(line string, in source) bool {
	if in.dialect == POSIX || !s.followsPaths() {
		return false
	}
	in.text, in.invokes = groupRewriters[in.dialect](s, strings.TrimLeft(line, "@")), false
	return s.runParsed(in)
}

// LogicalLines yields each line that is no comment, joined to those that continue it, by the number of its first.
func LogicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		number, first := 0, 1
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			if joined.Len() == 0 {
				first = number
			}
			line, continued := strings.CutSuffix(line, `\`)
			joined.WriteString(line + " ")
			if continued || strings.HasSuffix(line, "|") {
				continue
			}
			if !yield(first, joined.String()) {
				return
			}
			joined.Reset()
		}
		yield(first, joined.String())
	}
}

var asQuotedPath = strings.NewReplacer(`"`, `\"`, `\`, "/")

// Expand returns what a value, such as a path in a config, may be once its variables are filled in.
func (s *Shell) Expand(value string) []string {
	value = withoutTemplates(WithoutMacros(value))
	if !strings.Contains(value, "$") {
		return []string{value}
	}
	in := &source{text: `: "` + asQuotedPath.Replace(value) + `"`}
	file := in.parse(s.budget, s.start.Parses)
	if file == nil || len(file.Stmts) != 1 {
		return nil
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 {
		return nil
	}
	if s.source != nil {
		in.dialect = s.source.dialect
	}
	s.source = in
	return s.word(call.Args[1]).Texts
}
