package detectors_test

import (
	"fmt"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/fixtures"
)

// numberedLines repeats a format for the numbers below count.
func numberedLines(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func init() {
	edit := func(path, before, after string) detectors.Change {
		return change(fixtures.Plain(path, before), fixtures.Plain(path, after))
	}
	referenced := func(pipeline string) detectors.Change {
		pipeline += ".last: {s: [./x.sh]}\n"
		return change(fixtures.Plain(".gitlab-ci.yml", pipeline), fixtures.Plain(".gitlab-ci.yml", pipeline, "x.sh", "echo new\n"))
	}
	const steps, settings = "jobs:\n a:\n  steps:\n", ".claude/settings.json"
	pastCaps = append(pastCaps,
		pastCap{cap: limit.Pairings, path: workflowPath, change: func() detectors.Change {
			return edit(workflowPath, steps+numberedLines("  - run: echo a%d\n", 501), steps+numberedLines("  - run: echo b%d\n", 501))
		}},
		pastCap{cap: limit.KeyPairings, path: workflowPath, change: func() detectors.Change {
			wide := steps + "  -\n" + numberedLines("    k%d: v\n", 5001)
			return edit(workflowPath, wide+"    run: echo a\n", wide+"    run: echo b\n")
		}},
		pastCap{cap: limit.CoveringRules, path: settings, change: func() detectors.Change {
			allowed := `{"permissions": {"allow": [` + numberedLines(`"Read(f%d)",`, limit.CoveringRules.Max)
			return edit(settings, allowed+`"Edit(a)"]}}`, allowed+`"Edit(a)", "Edit(b)"]}}`)
		}},
		pastCap{cap: limit.Lockfile, path: "yarn.lock", change: func() detectors.Change {
			return edit("yarn.lock", "", strings.Repeat("\n", limit.Lockfile.Max+1))
		}},
		pastCap{cap: limit.ReferencedValues, path: "x.sh", change: func() detectors.Change {
			return referenced(".wide: {s: [" + strings.Repeat("a,", 1000) + "]}\nj:\n tags:\n" +
				strings.Repeat(" - !reference [.wide, s]\n", limit.ReferencedValues.Max/1000) + " script: !reference [.last, s]\n")
		}},
		pastCap{cap: limit.ReferenceNesting, path: "x.sh", change: func() detectors.Change {
			pipeline, name := "", ".last"
			for i := range limit.ReferenceNesting.Max {
				pipeline += fmt.Sprintf(".n%d: {s: [!reference [%s, s]]}\n", i, name)
				name = fmt.Sprint(".n", i)
			}
			return referenced(pipeline + "j: {script: !reference [" + name + ", s]}\n")
		}},
	)
}
