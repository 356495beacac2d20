package inbox

import (
	"net/http"
	"slices"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

const perPage = 50

type listPage struct {
	frame
	// Repos are the visitor's that have holds, with the one that is chosen.
	Repos      permits
	Severities []detectors.Severity

	// The filters.
	Repo     int64
	Severity detectors.Severity
	IsMine   bool

	Holds []waiting
	// Total counts all that the visitor may see, and Matching those that pass the filters. Holds are those from First to Last.
	Total, Matching, First, Last int
	Previous, Next               string
}

func (v *visit) showList() error {
	filter, err := store.Filter{Severity: detectors.Severity(v.field("severity"))}.Checked()
	if err != nil {
		return badFilter(err)
	}
	p := listPage{Severities: store.Severities, Repo: v.number("repo"), Severity: filter.Severity, IsMine: v.field("mine") != ""}
	all, err := v.waitingIn(nil)
	if err != nil {
		return err
	}
	wanted := map[int64]bool{p.Repo: true}
	for _, w := range all {
		wanted[w.RepoID] = true
	}
	if p.Repos, err = v.permitsAmong(func(id int64) bool { return wanted[id] }); err != nil {
		return err
	}
	permitted := p.Repos.byID()
	if v.field("repo") != "" && permitted[p.Repo].ID == 0 {
		return errAbsent
	}
	all = slices.DeleteFunc(all, func(w waiting) bool { return permitted[w.RepoID].ID == 0 })
	p.Total = len(all)
	all = slices.DeleteFunc(all, func(w waiting) bool {
		return p.Repo != 0 && w.RepoID != p.Repo || rank(w.About.Severity) < rank(p.Severity) ||
			p.IsMine && v.obstacleTo(w.About.Lacking(), w.About, permitted[w.RepoID]) != noObstacle
	})
	number := int(max(min(v.number("page"), int64((len(all)+perPage-1)/perPage)), 1))
	p.Matching, p.First, p.Last = len(all), (number-1)*perPage+1, min(number*perPage, len(all))
	if p.Holds = all[p.First-1 : p.Last]; number > 1 {
		p.Previous = v.linkWith("page", int64(number-1))
	}
	if p.Last < len(all) {
		p.Next = v.linkWith("page", int64(number+1))
	}
	p.frame = v.frame("Inbox", "inbox")
	return show(v, "list", p)
}

func badFilter(err error) error {
	return refusal{http.StatusBadRequest, "That filter cannot be used: " + detectors.Printable(err.Error()) + "."}
}
