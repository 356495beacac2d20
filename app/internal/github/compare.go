package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/holdgate/holdgate/detectors"
)

// Change returns what merging the commit head into the commit target would bring in.
// The caller adds the policy.
func (r *Reader) Change(ctx context.Context, target, head string) (detectors.Change, error) {
	compared, err := r.compare(ctx, target, head)
	if err != nil {
		return detectors.Change{}, err
	}
	bases, err := r.mergeBases(ctx, target, compared)
	if err != nil {
		return detectors.Change{}, err
	}
	var snapshots []detectors.Snapshot
	for _, commit := range append([]string{target, head}, bases...) {
		snapshot, err := r.Snapshot(ctx, commit)
		if err != nil {
			return detectors.Change{}, err
		}
		snapshots = append(snapshots, snapshot)
	}
	r.target, r.head, r.base, r.changed = snapshots[0].Root(), snapshots[1].Root(), snapshots[2].Root(), compared.Files
	return detectors.Change{Target: snapshots[0], Head: snapshots[1], Bases: snapshots[2:], Hunks: compared}, nil
}

// A comparison is GitHub's account of a head against one of its merge bases. Its lists are capped,
// so by itself it never says which files changed.
type comparison struct {
	MergeBase    listedCommit   `json:"merge_base_commit"`
	TotalCommits int            `json:"total_commits"`
	Commits      []listedCommit `json:"commits"`
	Files        []comparedFile `json:"files"`
}

type listedCommit struct {
	SHA     string   `json:"sha"`
	Parents []object `json:"parents"`
	Content struct {
		Tree object `json:"tree"`
	} `json:"commit"`
}

type comparedFile struct {
	Name      string `json:"filename"`
	OldName   string `json:"previous_filename"`
	SHA       string `json:"sha"`
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	Patch     string `json:"patch"`
}

func (r *Reader) compare(ctx context.Context, base, head string) (*comparison, error) {
	span := url.PathEscape(base) + "..." + url.PathEscape(head)
	compared, err := r.cache.comparisons.load(ctx, r.key(span), func() (*comparison, error) {
		compared, err := read[comparison](ctx, r, "compare/"+span)
		if err == nil && !IsObjectID(compared.MergeBase.SHA) {
			err = errors.New("the reply names no merge base")
		}
		return &compared, err
	})
	if err != nil {
		return nil, fmt.Errorf("compare %s: %w", span, err)
	}
	// This spares asking for the merge base and the head, which comes last.
	for _, commit := range append([]listedCommit{compared.MergeBase}, compared.Commits[max(0, len(compared.Commits)-1):]...) {
		if IsObjectID(commit.SHA) && IsObjectID(commit.Content.Tree.SHA) {
			r.cache.roots.add(r.key(commit.SHA), commit.Content.Tree.SHA)
		}
	}
	return compared, nil
}

func (c *comparison) size() int {
	const ownSize, commitSize, parentSize, fileSize = 128, 56, 16, 96
	size := ownSize + commitSize*cap(c.Commits) + fileSize*cap(c.Files)
	for _, commit := range append([]listedCommit{c.MergeBase}, c.Commits...) {
		size += (2+len(commit.Parents))*allocated(commit.SHA) + parentSize*cap(commit.Parents)
	}
	for _, file := range c.Files {
		size += allocated(file.Name, file.OldName, file.SHA, file.Status, file.Patch)
	}
	return size
}

// mergeBases returns GitHub's merge base first, then any others. After criss-cross merges there
// are several, and a change can look empty against one of them. Each is a parent of one of the
// head's own commits, and no ancestor of another such parent.
func (r *Reader) mergeBases(ctx context.Context, target string, compared *comparison) ([]string, error) {
	first := compared.MergeBase.SHA
	if first == target {
		return []string{first}, nil
	}
	if compared.TotalCommits > len(compared.Commits) { // GitHub lists 250 at most
		// The others cannot be known, but a merge can bring in only what differs from the target.
		return []string{first, target}, nil
	}
	var others []string
	for _, candidate := range compared.boundary() {
		covered, err := r.isAncestorOfAny(ctx, candidate, append([]string{first}, others...))
		if err != nil {
			return nil, err
		}
		if !covered {
			others = append(others, candidate)
		}
	}
	bases := []string{first}
	for i, candidate := range others {
		covered, err := r.isAncestorOfAny(ctx, candidate, others[i+1:])
		if err != nil {
			return nil, err
		}
		if !covered {
			bases = append(bases, candidate)
		}
	}
	return bases, nil
}

// boundary returns the commits, besides the merge base, at which the head's history joins the target's.
func (c *comparison) boundary() []string {
	seen := map[string]bool{c.MergeBase.SHA: true}
	for _, commit := range c.Commits {
		seen[commit.SHA] = true
	}
	var boundary []string
	for _, commit := range c.Commits {
		for _, parent := range commit.Parents {
			if !seen[parent.SHA] {
				seen[parent.SHA] = true
				boundary = append(boundary, parent.SHA)
			}
		}
	}
	return boundary
}

func (r *Reader) isAncestorOfAny(ctx context.Context, commit string, descendants []string) (bool, error) {
	for _, descendant := range descendants {
		// In this direction an ancestor makes the reply nearly empty.
		compared, err := r.compare(ctx, descendant, commit)
		if errors.Is(err, ErrNotFound) {
			continue // the two share no history
		} else if err != nil {
			return false, err
		}
		if compared.MergeBase.SHA == commit {
			return true, nil
		}
	}
	return false, nil
}

// Hunk implements detectors.Hunks. A renamed or copied file has none, since its patch leaves out
// the lines that it brought along to the new path.
func (c *comparison) Hunk(_ context.Context, path, id string) (detectors.Hunk, bool, error) {
	i := slices.IndexFunc(c.Files, func(f comparedFile) bool { return f.Name == path && f.SHA == id })
	if i < 0 {
		return detectors.Hunk{}, false, nil
	}
	file := c.Files[i]
	if file.Patch == "" || (file.Status != "added" && file.Status != "modified") {
		return detectors.Hunk{}, false, nil
	}
	hunk, ok := parsePatch(file.Patch)
	return hunk, ok && len(hunk.Added) == file.Additions && len(hunk.Removed) == file.Deletions, nil
}

// parsePatch reports false unless each part of the patch has as many lines as its header says.
func parsePatch(patch string) (hunk detectors.Hunk, ok bool) {
	parts, err := diff.ParseHunksOptions([]byte(strings.TrimSuffix(patch, "\n")+"\n"), diff.ParseOptions{KeepCR: true})
	if err != nil || len(parts) == 0 {
		return detectors.Hunk{}, false
	}
	for _, part := range parts {
		before, after := int(part.OrigStartLine), int(part.NewStartLine)
		for line := range strings.Lines(string(part.Body)) {
			text := strings.TrimSuffix(line[1:], "\n")
			if line[0] == '-' {
				hunk.Removed = append(hunk.Removed, detectors.Line{Number: before, Text: text})
			} else {
				after++
			}
			if line[0] == '+' {
				hunk.Added = append(hunk.Added, detectors.Line{Number: after - 1, Text: text})
			} else {
				before++
			}
		}
		if before != int(part.OrigStartLine+part.OrigLines) || after != int(part.NewStartLine+part.NewLines) {
			return detectors.Hunk{}, false
		}
	}
	return hunk, true
}
