// Package markdown writes findings as GitHub-flavoured Markdown in which the text of a change stays text.
//
// All such text goes into code spans. Backslash escapes would not do: GitHub finds mentions, issue
// references, emoji and formulas after it has removed them, and passes over code alone.
package markdown

import (
	"fmt"
	"math"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/layout"
)

// Code returns any text as one code span, printable, and shortened in the middle if it is very long.
// It is not for a table cell, where "|" would end it.
func Code(text string) string {
	text = detectors.Printable(text)
	if shown := limit.CodeSpan.Max; len(text) > shown {
		text = strings.ToValidUTF8(text[:shown/2]+"…"+text[len(text)-shown/2:], "")
	}
	if strings.TrimSpace(text) == "" {
		return "` `"
	}
	// Only a run of exactly as many backticks ends a span, so take the shortest that the text lacks.
	runs := map[string]bool{}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		runs[run] = true
	}
	delimiter := "`"
	for runs[delimiter] {
		delimiter += "`"
	}
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return delimiter + text + delimiter
}

// Finding is Row for one finding.
func Finding(f detectors.Finding, repositoryURL, commit string) string {
	return Row(layout.Row{f}, repositoryURL, commit)
}

// Row returns a row as one item of a list, ending in a line feed. Given the web address of
// a repository on GitHub and a commit, it links to its first line; with either empty it has no link.
func Row(row layout.Row, repositoryURL, commit string) string {
	var b strings.Builder
	f, place := row[0], Code(layout.Place(row[0]))
	if address := layout.Link(f, repositoryURL, commit); address != "" {
		place = "[" + place + "](" + address + ")"
	}
	// The label comes first because a line that starts with "[" can be read as a link's definition.
	fmt.Fprintf(&b, "- **%s** %s", label(f), place)
	if about := about(f); about != "" {
		b.WriteString(" · " + about)
	}
	b.WriteString("\n")
	detail := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "  - %s %s\n", label, text)
		}
	}
	detail("**New:**", row.Gains(Code))
	detail("What:", Code(f.Summary))
	detail("Count:", row.Others(Code))
	detail("Runs", row.Power(Code))
	detail("Reached through:", chain(f.Via))
	b.WriteString(bumpLines(f))
	if f.AllowedBy > 0 {
		detail("Allowed by", layout.Allowance(f))
	}
	if evidence := row.Evidence(); evidence != "" {
		detail("Evidence:", Code(evidence))
	}
	b.WriteString(diffBlock(row.Diff()))
	return b.String()
}

// diffBlock returns a fenced block within a list's item. No line can end it, as the fence is longer than every run of backticks.
func diffBlock(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	fence, text := "```", strings.Join(lines, "\n  ")
	for strings.Contains(text, fence) {
		fence += "`"
	}
	// GitHub's parser counts no further in a fence.
	if len(fence) > math.MaxUint8 {
		return ""
	}
	return "\n  " + fence + "diff\n  " + text + "\n  " + fence + "\n"
}

func label(f detectors.Finding) string {
	if !f.Hold {
		return "notice"
	}
	return words(string(f.Severity))
}

// about says which tool acts on a finding, when, and which rule saw it.
func about(f detectors.Finding) string {
	var parts []string
	for _, text := range []string{f.Tool, f.Occasion()} {
		if text != "" {
			parts = append(parts, words(text))
		}
	}
	if f.Rule != "" {
		parts = append(parts, Code(f.Rule))
	}
	return strings.Join(parts, " · ")
}

// words leaves the engine's own plain phrases as prose, and makes code of anything else.
func words(text string) string {
	if len(text) > limit.CodeSpan.Max || strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz ,'") != "" {
		return Code(text)
	}
	return text
}

// chain keeps both ends of a long chain: the surface, and what names the file.
func chain(via []string) string {
	if named := limit.ChainInBrief.Max; len(via) > named {
		return fmt.Sprintf("%s → %d more → %s", chain(via[:named/2]), len(via)-named, chain(via[len(via)-named/2:]))
	}
	spans := make([]string, len(via))
	for i, file := range via {
		spans[i] = Code(file)
	}
	return strings.Join(spans, " → ")
}
