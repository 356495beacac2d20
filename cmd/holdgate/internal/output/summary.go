package output

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

// noisiestShown is how many paths the text of a summary names. JSON has them all.
const noisiestShown = 10

var worstFirst = []detectors.Severity{detectors.Critical, detectors.High, detectors.Medium, detectors.Low}

// WriteSummary prints the share of each repository's changes that were held, and the paths that were held most.
// unit is what a change is: "commit", "file" or "pull request". Any format but JSON and JSON Lines is a table.
func WriteSummary(w io.Writer, format Format, unit string, repos []app.Summary) error {
	switch format {
	case JSON:
		return writeJSON(w, struct {
			Schema int           `json:"schema"`
			Unit   string        `json:"unit"`
			Repos  []app.Summary `json:"repos"`
		}{1, unit, append([]app.Summary{}, repos...)})
	case JSONLines:
		for _, repo := range repos {
			line, err := json.Marshal(repo)
			if err == nil {
				err = writeText(w, string(escapeBeyondASCII(line))+"\n")
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return writeText(w, sharesTable(unit, repos)+noisiestPaths(repos))
}

func sharesTable(unit string, repos []app.Summary) string {
	withWait := slices.ContainsFunc(repos, func(r app.Summary) bool { return r.MedianWait != nil })
	rows := []string{"REPOSITORY\t" + strings.ToUpper(unit) + "S\tHELD\tSHARE\tCRITICAL\tHIGH\tMEDIUM\tLOW"}
	if withWait {
		rows[0] += "\tMEDIAN WAIT"
	}
	addRow := func(r app.Summary) {
		cells := []string{r.Repo, fmt.Sprint(r.Judged), fmt.Sprint(r.Held), share(r.Held, r.Judged)}
		for _, severity := range worstFirst {
			cells = append(cells, share(r.Severities[severity], r.Judged))
		}
		if withWait {
			cells = append(cells, waitCell(r.MedianWait))
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	all := app.NewSummary("(all)", 0)
	for _, repo := range repos {
		addRow(repo)
		all.Judged, all.Held = all.Judged+repo.Judged, all.Held+repo.Held
		for severity, held := range repo.Severities {
			all.Severities[severity] += held
		}
	}
	if len(repos) > 1 {
		addRow(all)
	}
	return table(rows)
}

func noisiestPaths(repos []app.Summary) string {
	type noise struct {
		repo, path string
		held       int
	}
	var all []noise
	for _, repo := range repos {
		for path, held := range repo.Paths {
			all = append(all, noise{repo.Repo, path, held})
		}
	}
	if len(all) == 0 {
		return ""
	}
	slices.SortFunc(all, func(a, b noise) int {
		return cmp.Or(b.held-a.held, cmp.Compare(a.repo, b.repo), cmp.Compare(a.path, b.path))
	})
	rows := []string{"NOISIEST PATH\tREPOSITORY\tHOLDS"}
	for _, n := range all[:min(len(all), noisiestShown)] {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d", n.path, n.repo, n.held))
	}
	return "\n" + table(rows)
}

func waitCell(seconds *float64) string {
	if seconds == nil {
		return "-"
	}
	return layout.Duration(time.Duration(*seconds * float64(time.Second)))
}

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
