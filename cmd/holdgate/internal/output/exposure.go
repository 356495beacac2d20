package output

import (
	"fmt"
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

var exposureHeadings = map[string]string{
	"untrusted-code": "Jobs that run an outsider's code",
	"injection":      "An outsider's text in a script or prompt",
	"trigger":        "Triggers that outsiders can fire",
	"secret":         "Secrets",
	"permission":     "Write permissions",
	"environment":    "Environments",
	"runner":         "Runners that are not GitHub's standard ones",
	"shared-cache":   "Caches that privileged jobs share with contained ones",
	"containable":    "Jobs that `permissions: {contents: read}` would make contained",
	"unfollowed":     "Product code that runs with power, whose edits pass",
	"outside-code":   "Outside code",
}

// writeExposure gives each kind a section, in the order of its worst entry.
func writeExposure(text *strings.Builder, exposure []detectors.Exposure, colours palette) {
	for _, ofKind := range groupBy(exposure, func(e detectors.Exposure) string { return e.Kind }) {
		fmt.Fprintf(text, "%s\n\n", colours.paint(bold, fmt.Sprintf("%s (%d):", exposureHeadings[ofKind[0].Kind], len(ofKind))))
		// What the same jobs have alike is one entry.
		for _, alike := range groupBy(ofKind, func(e detectors.Exposure) string {
			if e.Pinned {
				return ""
			}
			return fmt.Sprint(e.Severity, e.Jobs, e.Through)
		}) {
			writeExposures(text, alike, colours)
		}
		text.WriteString("\n")
	}
}

func writeExposures(text *strings.Builder, alike []detectors.Exposure, colours palette) {
	var names []string
	for _, e := range alike {
		if e.Kind == "secret" || e.Kind == "permission" {
			e.Name = layout.Access(e.Access, detectors.Printable)
		}
		names = append(names, e.Name)
	}
	e, line := alike[0], strings.Join(names, ", ")
	switch {
	case e.Pinned:
		line, e.Jobs = "pinned to a commit or a digest: "+somePaths(names), nil
	case e.Kind == "unfollowed":
		line = somePaths(names)
	case e.Kind == "outside-code":
		line = "not pinned: " + line
	}
	fmt.Fprintf(text, "  %s %s\n", colours.paint(holdStyles[e.Severity], fmt.Sprintf("%-8s", e.Severity)), line)
	for _, list := range []struct {
		label string
		names []string
	}{{"in", withoutWorkflowFolder(e.Jobs)}, {"open to", withoutWorkflowFolder(e.Through)}, {"runs", e.Files}} {
		if len(list.names) > 0 {
			fmt.Fprintf(text, "           %s %s\n", colours.paint(faint, list.label+":"), somePaths(list.names))
		}
	}
}

func withoutWorkflowFolder(jobs []string) (short []string) {
	for _, job := range jobs {
		if path.Dir(job) == ".github/workflows" {
			job = path.Base(job)
		}
		short = append(short, job)
	}
	return short
}
