package output

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/holdgate/holdgate/detectors"
)

// noisiestShown is how many paths the text of a summary names. JSON has them all.
const noisiestShown = 10

var worstFirst = []detectors.Severity{detectors.Critical, detectors.High, detectors.Medium, detectors.Low}

// A RepoSummary counts the changes to one repository that were held, or would have been.
type RepoSummary struct {
	Repo   string `json:"repo"`
	Judged int    `json:"judged"`
	Held   int    `json:"held"`
	// Severities counts the held changes by their worst hold.
	Severities map[detectors.Severity]int `json:"severities"`
	// MedianWait is from a hold to its release, and zero if none is known.
	MedianWait time.Duration `json:"median_wait_ns,omitempty"`
	// Paths counts the changes in which each path was held.
	Paths map[string]int `json:"paths"`
}

// WriteSummary prints the share of each repository's changes that were held, and the paths that were held most.
// unit is what a change is: "commit" or "pull request". Any format but JSON and JSON Lines is a table.
func WriteSummary(w io.Writer, format Format, unit string, repos []RepoSummary) error {
	switch format {
	case JSON:
		return writeJSON(w, struct {
			Schema int           `json:"schema"`
			Unit   string        `json:"unit"`
			Repos  []RepoSummary `json:"repos"`
		}{1, unit, append([]RepoSummary{}, repos...)})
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

func sharesTable(unit string, repos []RepoSummary) string {
	withWait := slices.ContainsFunc(repos, func(r RepoSummary) bool { return r.MedianWait > 0 })
	rows := []string{"REPOSITORY\t" + strings.ToUpper(unit) + "S\tHELD\tSHARE\tCRITICAL\tHIGH\tMEDIUM\tLOW"}
	if withWait {
		rows[0] += "\tMEDIAN WAIT"
	}
	addRow := func(r RepoSummary) {
		cells := []string{detectors.Printable(r.Repo), fmt.Sprint(r.Judged), fmt.Sprint(r.Held), share(r.Held, r.Judged)}
		for _, severity := range worstFirst {
			cells = append(cells, share(r.Severities[severity], r.Judged))
		}
		if withWait {
			cells = append(cells, waitCell(r.MedianWait))
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	all := RepoSummary{Repo: "(all)", Severities: map[detectors.Severity]int{}}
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

func noisiestPaths(repos []RepoSummary) string {
	type noise struct {
		repo, path   string
		held, judged int
	}
	var all []noise
	for _, repo := range repos {
		for path, held := range repo.Paths {
			all = append(all, noise{repo.Repo, path, held, repo.Judged})
		}
	}
	if len(all) == 0 {
		return ""
	}
	slices.SortFunc(all, func(a, b noise) int {
		return cmp.Or(b.held-a.held, cmp.Compare(a.repo, b.repo), cmp.Compare(a.path, b.path))
	})
	rows := []string{"NOISIEST PATH\tREPOSITORY\tHELD\tSHARE"}
	for _, n := range all[:min(len(all), noisiestShown)] {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s", detectors.Printable(n.path), detectors.Printable(n.repo), n.held, share(n.held, n.judged)))
	}
	return "\n" + table(rows)
}

// waitCell keeps the two largest units.
func waitCell(wait time.Duration) string {
	hours, minutes, seconds := int(wait.Hours()), int(wait.Minutes()), int(wait.Seconds())
	switch {
	case wait <= 0:
		return "-"
	case hours >= 24:
		return fmt.Sprintf("%dd %dh", hours/24, hours%24)
	case hours > 0:
		return fmt.Sprintf("%dh %dm", hours, minutes%60)
	}
	return fmt.Sprintf("%dm %ds", minutes, seconds%60)
}

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
