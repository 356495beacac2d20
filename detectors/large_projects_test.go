package detectors_test

import (
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

// Each is a shape that real projects have, and whose cost once grew until every change met a limit.
func TestOrdinaryScriptsMeetNoLimit(t *testing.T) {
	t.Parallel()
	const twoValued = "v=$PWD/a.txt; t && v=$(t)\n"
	for name, files := range map[string][]string{
		"a folder copied into its parent":      {"run.sh", "cd /tmp/a; cp -r b/c/* .; mv b/d .; ./tool"},
		"a download moved into place":          {"run.sh", "f=\ncase $1 in " + numbered(12, "a#) f=t#.tgz;; ") + "esac\nmv \"/tmp/c/$f.part\" \"/tmp/c/$f\"; /tmp/c/tool"},
		"many settings":                        {"run.sh", twoValued + "env -i " + numbered(60, `V#="$v" `) + "t"},
		"many arguments":                       {"run.sh", twoValued + "f() { t; }; f " + strings.Repeat(`"$v" `, 25)},
		"many flags":                           {"run.sh", twoValued + "cmake " + numbered(25, "-DV#=$v ")},
		"a script started in ever new folders": {"run.sh", strings.Repeat("t\n", 40_000) + "s=$PWD/run.sh\n" + numbered(100, "(cd $A/d#; sh $s)\n")},
		"many objects with long flags": {
			"run.sh", numbered(6, "make V=#\n"),
			"Makefile", "O = " + numbered(1500, "src/object#.o ") + "\nH = " + numbered(1000, "src/header#.h ") + "\nifdef A\nB = 1\nelse\nB = 2\nendif\n" +
				numbered(300, "F += -Dflag#=$(B)\n") + "all: $(O)\n$(O): $(H)\n%.o: %.c ; cc $(F) -o $@ $<\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := append([]string{workflowPath, workflowRunning("sh run.sh"), "notes.txt"}, "one")
			base := fixtures.Plain(append(all, files...)...)
			all[len(all)-1] = "two"
			if report := scan(t, change(base, fixtures.Plain(append(all, files...)...))); report.Verdict != detectors.Pass {
				t.Errorf("an edit to a note holds: %s", report.Findings[0].Summary)
			}
		})
	}
}
