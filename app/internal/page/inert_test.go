package page

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// taint is in every hostile text, and in nothing that the page says by itself.
const taint = "¤"

var fragments = []string{
	"`", "``", "```", strings.Repeat("`", 90), " ", "    ", "\n", "\n\n", "\r", "\t", `\`, "|", "*", "~~", "[", "]", "]:", "](", ")", "/", "..",
	"<b>", "<!--", "&lt;", "![x](https://example.invalid/x)", "www.example.invalid", "a@example.invalid", "@maintainer", "#1", ":tada:", "$x$",
	"# ", "> ", "[^1]", "\x1b[2J", "\u009b", "\x00", "\u202e", "\u200b", "\u2028", "\xff", "é", taint,
}

func hostileView(seed uint64) View {
	random := rand.New(rand.NewPCG(seed, 0))
	text := func() string {
		pick := func() string {
			var b strings.Builder
			for range random.IntN([]int{3, 3, 8, 8, 8, 200}[random.IntN(6)]) {
				b.WriteString(fragments[random.IntN(len(fragments))])
			}
			return b.String()
		}
		return pick() + taint + pick()
	}
	v := view([]State{Failed, Passed, Released, Held, Held, Held}[random.IntN(6)])
	v.Observe, v.Error, v.Target, v.Report.Digest = random.IntN(5) == 0, text(), text(), text()
	for range random.IntN(14) {
		f := detectors.Finding{
			ID: text(), Rule: text(), Hold: random.IntN(4) > 0, Severity: detectors.Severity(text()), Path: text(), Line: random.IntN(3),
			Tool: text(), When: text(), Summary: text(), Evidence: text(), Via: []string{text(), text()},
			Diff: []string{"@@ -1 +1 @@", " " + text(), "+" + text(), text(), " ```"}[:random.IntN(6)], Group: []string{"", "", "g"}[random.IntN(3)],
			Power: detectors.Privileged, PowerFrom: []detectors.Access{{Kind: "secret", Name: text()}, {Kind: text(), Name: text()}},
			Gains: []detectors.Gain{
				{Access: detectors.Access{Kind: "secret", Name: text()}, Jobs: []string{text()}}, {Access: detectors.Access{Kind: text(), Name: text()}, Sort: text()},
			}[:random.IntN(3)],
		}
		v.Report.Findings = append(v.Report.Findings, f)
		v.Authors = append(v.Authors, text())
		v.Rules.By = append(v.Rules.By, policy.Approver{Account: text()})
		v.Approvals = append(v.Approvals, Approval{Login: text(), Method: policy.Method(text())})
		v.Refusals = append(v.Refusals, Refusal{Login: text(), Reason: text()})
		if random.IntN(4) == 0 {
			v.ApprovedBefore = append(v.ApprovedBefore, f.ID)
		}
	}
	return v
}

func TestHostileTextStaysInert(t *testing.T) {
	t.Parallel()
	ownLink := regexp.MustCompile(`\[\]\(` + regexp.QuoteMeta(repository) + `/(blob|commits)/[\w%./~-]+(\?plain=1#L\d+)?\)`)
	for seed := range uint64(150) {
		p := Render(hostileView(seed))
		checkLimits(t, p)
		if !utf8.ValidString(show(p)) || strings.ContainsFunc(show(p), func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("seed %d: the page has a character that is not printable", seed)
		}
		fence := ""
		for line := range strings.Lines(p.Title + "\n" + p.Summary + "\n" + p.Text) {
			// https://spec.commonmark.org/0.31.2/#fenced-code-blocks
			bare := strings.TrimSpace(line)
			switch {
			case fence != "" && !strings.HasPrefix(line, "  "):
				t.Fatalf("seed %d: the line %q leaves its list, and so its block", seed, line)
			case fence != "":
				if strings.HasPrefix(bare, fence) && strings.Trim(bare, "`") == "" {
					fence = ""
				}
				continue
			case strings.HasPrefix(line, "  ```") && strings.TrimLeft(bare, "`") == "diff":
				fence = strings.TrimSuffix(bare, "diff")
				continue
			case line == "```\n":
				continue
			}
			if live := ownLink.ReplaceAllString(outsideCode(line), ""); strings.ContainsAny(live, taint+"`<@[]&$\\") {
				t.Fatalf("seed %d: %q is live in the line %q", seed, live, line)
			}
		}
	}
}

// outsideCode removes a line's code spans: https://spec.commonmark.org/0.31.2/#code-spans
func outsideCode(line string) string {
	var live strings.Builder
	var opener string
	for line != "" {
		token := line[:max(1, len(line)-len(strings.TrimLeft(line, "`")))]
		line = line[len(token):]
		switch {
		case token == opener:
			opener = ""
		case opener == "" && token[0] == '`':
			opener = token
		case opener == "":
			live.WriteString(token)
		}
	}
	return live.String() + opener
}

func checkLimits(t *testing.T, p Page) {
	t.Helper()
	if p.Title == "" || p.Summary == "" || len(p.Summary) > 65535 || len(p.Text) > 65535 || len(p.Annotations) > 50 {
		t.Errorf("title %q, %d bytes of summary, %d of text and %d annotations", p.Title, len(p.Summary), len(p.Text), len(p.Annotations))
	}
	for _, a := range p.Annotations {
		if a.Path == "" || a.Line < 1 || len(a.Title) > 255 || a.Message == "" || len(a.Message) > 64000 {
			t.Errorf("GitHub would refuse the annotation %+v", a)
		}
	}
	if slices.ContainsFunc(p.Buttons, func(b Button) bool { return len(b.Label) > 20 || len(b.Identifier) > 20 || len(b.Description) > 40 }) {
		t.Errorf("GitHub would refuse the button %+v", p.Buttons)
	}
}
