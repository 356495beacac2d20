package checks

import (
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
)

// Comments says what the comments of the commit's pull requests should be, once their checks are published.
// closed are the crossings that have been found closed. Its effects do not depend on each other.
func Comments(k *facts.Known, verdicts crossings.Verdicts, closed []gate.Crossing) (list effects.List) {
	for _, v := range verdicts.OfPulls() {
		if run := k.Checks(k.Head)[v.Check].GitHubID; run != 0 {
			list = append(list, effects.DraftComment{Pull: v.Subject, Comment: store.Comment{
				Head: v.Head, Text: page.Comment(present(k, v, nil), run), Needed: v.State == gate.Held && v.Policy.Comment,
			}})
		}
	}
	for _, c := range closed {
		// Only a comment which says that it is held has stopped being true.
		if number := c.Subject.PullNumber(); number != 0 && k.Comment(c.Subject).Needed {
			pull, _ := k.LocatePull(number)
			list = append(list, effects.DraftComment{Pull: c.Subject, Comment: store.Comment{Head: k.Head, Text: page.ClosedComment(pull.Merged)}})
		}
	}
	return list
}
