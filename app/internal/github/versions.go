package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/detectors"
)

// VersionLifetime is how long an answer about an action is trusted. Tags move, and releases come and go.
const VersionLifetime = 10 * time.Minute

// These bound the requests for one bump.
const (
	maxTagPages     = 5
	maxTagsAtCommit = 6
	maxBranches     = 10
)

// ActionVersions returns a source of facts about actions, as far as the repository's credentials can see them.
func (r *Repo) ActionVersions() detectors.Releases { return actionVersions{r} }

type actionVersions struct{ user *Repo }

// IsOwnServer reports whether the API is that of GitHub Enterprise, where a name may be another's than on github.com.
func (r actionVersions) IsOwnServer() bool {
	base := r.user.app.host.Base
	return strings.Contains(base.Path, "/api/") || strings.HasSuffix(base.Hostname(), ".ghe.com")
}

type knownVersion struct {
	detectors.Version
	at time.Time
}

func (v knownVersion) size() int { return allocated(v.CompareURL, v.Tag) }

func (r actionVersions) Lookup(ctx context.Context, action, from, to string) (detectors.Version, error) {
	owner, rest, _ := strings.Cut(action, "/")
	name, _, _ := strings.Cut(rest, "/")
	source := actionRepo{Repo: *r.user}
	source.Name = owner + "/" + name
	cache, key := r.user.app.objects.versions, objectKey{r.user.ID, source.Name + " " + from + " " + to}
	if known, ok := cache.get(key); ok && time.Since(known.at) < VersionLifetime {
		return known.Version, nil
	}
	version, err := source.describe(ctx, r.user, from, to)
	if IsRefusal(err) || hasStatus(err, http.StatusUnavailableForLegalReasons, http.StatusConflict) {
		version = detectors.Version{Standing: detectors.StandingUnknown, CompareURL: version.CompareURL}
	} else if err != nil {
		return detectors.Version{}, err
	}
	cache.add(key, knownVersion{version, time.Now()})
	return version, nil
}

// An actionRepo is an action's repository, read with the credentials of a repository that uses it.
type actionRepo struct {
	Repo
	tags []namedCommit
	// allTags is false if there are more than were listed.
	allTags bool
}

// A namedCommit is a tag, with any annotation peeled off.
type namedCommit struct {
	Name   string `json:"name"`
	Commit object `json:"commit"`
}

func (a *actionRepo) describe(ctx context.Context, user *Repo, from, to string) (detectors.Version, error) {
	version := detectors.Version{Standing: detectors.StandingUnknown}
	facts, _, err := get[Overview](ctx, &a.Repo, "repos/"+escapePath(a.Name))
	if err != nil {
		return version, err
	}
	if facts.Private {
		// The installation may see more than the readers of a public check should.
		if own, _, err := get[Overview](ctx, user, "repos/"+escapePath(user.Name)); err != nil || !own.Private {
			return version, err
		}
	}
	a.DefaultBranch, version.CompareURL = facts.DefaultBranch, facts.URL+"/compare/"+escapePath(from)+"..."+escapePath(to)
	if err := a.listTags(ctx); err != nil {
		return version, err
	}
	commit := a.commitOf(to)
	tags := a.tagsAt(commit)
	switch {
	case commit == "":
		version.Standing = detectors.StandingBranch
		_, err = a.Tip(ctx, to)
		return version, err
	case len(tags) == 0:
		if a.allTags {
			version.Standing = detectors.StandingUnreleased
		}
		version.Origin, err = a.originOf(ctx, commit)
		return version, err
	}
	version.Tag, version.Origin = tags[0], detectors.OriginRepository
	if len(tags) > maxTagsAtCommit {
		return version, nil
	}
	latest, err := a.latestPublication(ctx, tags)
	if err != nil || latest.Tag == "" {
		version.Standing = detectors.StandingUnreleased
		return version, err
	}
	version.Tag, version.Released = latest.Tag, latest.Published
	// The id sees through a former name. The name is for a repository that was opened without its id.
	if user.ID != 0 && facts.ID == user.ID || strings.EqualFold(a.Name, user.Name) {
		version.Standing = detectors.StandingOwn
		return version, nil
	}
	version.Standing, err = a.standingOf(ctx, latest, from, commit)
	return version, err
}

func (a *actionRepo) listTags(ctx context.Context) error {
	err := eachPage(maxTagPages, pagesAt[[]namedCommit](ctx, &a.Repo, a.path("tags"), url.Values{}), func(page []namedCommit) bool {
		a.tags = append(a.tags, page...)
		return true
	})
	if a.allTags = err == nil; errors.Is(err, errCutShort) {
		return nil
	}
	return err
}

// commitOf returns "" for a ref that is neither a full commit id nor a tag. As in Actions, a tag hides a branch of its name.
func (a *actionRepo) commitOf(ref string) string {
	if id := strings.ToLower(ref); IsObjectID(id) {
		return id
	}
	if at := slices.IndexFunc(a.tags, func(tag namedCommit) bool { return tag.Name == ref }); at >= 0 {
		return a.tags[at].Commit.SHA
	}
	return ""
}

// tagsAt returns the tags of a commit, the highest version first.
func (a *actionRepo) tagsAt(commit string) []string {
	var names []string
	for _, tag := range a.tags {
		if tag.Commit.SHA == commit {
			names = append(names, tag.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return slices.Compare(versionNumbers(b), versionNumbers(a)) })
	return names
}

// versionNumbers returns nil for a tag that is not like v1.2.3.
func versionNumbers(tag string) []int {
	var numbers []int
	for part := range strings.SplitSeq(strings.TrimPrefix(tag, "v"), ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// A publication is what GitHub calls a release of an action.
type publication struct {
	Tag        string    `json:"tag_name"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
	Published  time.Time `json:"published_at"`
}

// latestPublication takes the youngest, so that moving an old release's tag onto a new release lends it no age.
func (a *actionRepo) latestPublication(ctx context.Context, tags []string) (publication, error) {
	var latest publication
	for _, tag := range tags {
		found, _, err := get[publication](ctx, &a.Repo, a.path("releases/tags/"+escapePath(tag)))
		if err == nil && found.Tag == "" {
			err = errEmptyReply // it may be the youngest
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return publication{}, err
		}
		if !found.Draft && !found.Prerelease && found.Published.After(latest.Published) {
			latest = found
		}
	}
	return latest, nil
}

// standingOf judges the step from a ref to the commit of a release. A commit's date can only count against it.
func (a *actionRepo) standingOf(ctx context.Context, published publication, from, commit string) (detectors.Standing, error) {
	made, _, err := a.api().Git.GetCommit(ctx, a.owner(), a.name(), commit)
	if err != nil || made.GetCommitter().GetDate().After(published.Published) {
		return detectors.StandingMoved, explain(err)
	}
	// Releases are often cut on branches of their own, so numbers say more than history does.
	if old := a.commitOf(from); old != "" {
		from = old
	}
	if tags := a.tagsAt(from); len(tags) > 0 {
		before, after := versionNumbers(tags[0]), versionNumbers(a.tagsAt(commit)[0])
		shared := min(len(before), len(after))
		if order := slices.Compare(before[:shared], after[:shared]); order < 0 {
			return detectors.StandingRelease, nil
		} else if order > 0 {
			return detectors.StandingDowngrade, nil
		}
	}
	switch relation, err := a.relation(ctx, from, commit); relation {
	case "ahead", "identical":
		return detectors.StandingRelease, nil
	case "behind":
		return detectors.StandingDowngrade, nil
	default:
		return detectors.StandingUnordered, err
	}
}

// relation returns GitHub's word for where head stands to base, or "" if either is missing or they share no history.
func (a *actionRepo) relation(ctx context.Context, base, head string) (string, error) {
	type compared struct {
		Status string `json:"status"`
	}
	found, _, err := get[compared](ctx, &a.Repo, a.path("compare/"+escapePath(base)+"..."+head+"?per_page=1"))
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return found.Status, err
}

// originOf searches the branches for a commit that has no tag. That GitHub serves it proves nothing.
func (a *actionRepo) originOf(ctx context.Context, commit string) (detectors.Origin, error) {
	tip, err := a.Tip(ctx, a.DefaultBranch)
	if err != nil {
		return "", err
	}
	first := &gh.BranchListOptions{ListOptions: gh.ListOptions{PerPage: maxBranches}}
	branches, response, err := a.api().Repositories.ListBranches(ctx, a.owner(), a.name(), first)
	if err != nil {
		return "", explain(err)
	}
	tips := []string{tip}
	for _, branch := range branches {
		if tip := branch.GetCommit().GetSHA(); !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	for _, tip := range tips {
		if relation, err := a.relation(ctx, tip, commit); err != nil {
			return "", err
		} else if relation == "behind" || relation == "identical" {
			return detectors.OriginRepository, nil
		}
	}
	if response.NextPage != 0 || !a.allTags {
		return detectors.OriginUnconfirmed, nil
	}
	return detectors.OriginOutside, nil
}
