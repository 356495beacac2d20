package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github/internal/wire"
	"github.com/holdgate/holdgate/detectors"
)

// A Reader reads git objects for one scan, within one budget of API calls. It is not safe for concurrent use.
type Reader struct {
	repo  *Repo
	cache *objectCache
	budget
	// head is the root of the commit that is being judged.
	head string
	// base is the root of its merge base, and changed what GitHub lists as the difference.
	base    string
	changed []comparedFile
	// isInferred is set while the head's trees come of those, so that its listing has not been fetched.
	isInferred bool
	// listed has the trees of the listings that it has fetched, since other scans may push them out of the cache meanwhile.
	listed map[string][]detectors.Entry
	readAhead
}

// Reader returns a Reader with a full budget.
func (r *Repo) Reader() *Reader {
	return &Reader{repo: r, cache: r.app.objects, listed: map[string][]detectors.Entry{}}
}

// read reads what can never change, and so needs no ETag. It is charged to the budget.
func read[T any](ctx context.Context, r *Reader, suffix string) (reply T, err error) {
	if err := r.spend(); err != nil {
		return reply, err
	}
	reply, _, err = send[T, struct{}](ctx, r.repo, http.MethodGet, r.repo.path(suffix), nil)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		err = fmt.Errorf("%w: %d MiB for one reply from GitHub", detectors.ErrLimit, wire.LargestReply/mebibyte)
	}
	return reply, err
}

func (r *Reader) key(id string) objectKey { return objectKey{r.repo.ID, id} }

var errOtherObject = errors.New("the reply describes another object")

// Snapshot returns the files of a commit.
func (r *Reader) Snapshot(ctx context.Context, commit string) (detectors.Snapshot, error) {
	root, err := r.cache.roots.load(ctx, r.key(commit), func() (string, error) {
		reply, err := read[struct {
			SHA  string `json:"sha"`
			Tree object `json:"tree"`
		}](ctx, r, "git/commits/"+url.PathEscape(commit))
		if err == nil && (reply.SHA != commit || !IsObjectID(reply.Tree.SHA)) {
			err = errOtherObject
		}
		return reply.Tree.SHA, err
	})
	if err != nil {
		return nil, fmt.Errorf("read commit %s: %w", commit, err)
	}
	return snapshot{r, root}, nil
}

type snapshot struct {
	*Reader
	root string
}

func (s snapshot) Root() string { return s.root }

func (s snapshot) Tree(ctx context.Context, id string) ([]detectors.Entry, error) {
	if id == emptyTree {
		return nil, nil
	}
	if entries, ok := s.listed[id]; ok && (s.root == s.head || s.cache.trees.has(s.key(id))) {
		return entries, nil
	}
	list := func() ([]detectors.Entry, error) { return s.listTree(ctx, id) }
	if entries, ok := s.listed[id]; ok {
		list = func() ([]detectors.Entry, error) { return entries, nil }
	} else if entries, ok := s.cache.headTrees.get(s.key(id)); ok && s.root == s.head {
		return entries, nil
	} else if ok { // a head has become a target
		list = func() ([]detectors.Entry, error) { return entries, nil }
	} else if id == s.head && !s.cache.trees.has(s.key(id)) {
		return list()
	}
	return s.cache.trees.load(ctx, s.key(id), list)
}

// treesPerScan bounds Reader.listed.
const treesPerScan = 5000

// keep caches the new trees in the listing of root. The few that only a head has are of no use
// to other scans, and so are not to crowd out those of targets.
func (s snapshot) keep(root string, trees map[string][]detectors.Entry) {
	size, into := 0, s.cache.trees
	for id, entries := range trees {
		if cached, ok := s.cache.trees.get(s.key(id)); ok {
			entries = cached
			delete(trees, id)
		} else {
			size += treeSize(entries)
		}
		if len(s.listed) < treesPerScan {
			s.listed[id] = entries
		}
	}
	if root == s.head && size < headTreeCapacity/32 {
		into = s.cache.headTrees
	}
	for id, entries := range trees {
		into.add(s.key(id), entries)
	}
}

// listTree asks for everything below a tree at once, and caches each subtree. Where GitHub truncates
// that, it lists one level, and each subtree gets the same treatment if it is ever needed.
func (s snapshot) listTree(ctx context.Context, id string) ([]detectors.Entry, error) {
	if id == s.head && s.inferHead() {
		return s.listed[id], nil
	}
	if s.isInferred && id != s.target && id != s.base {
		// The cache has lost some of what the head shares with its base. One call brings back all of it.
		s.changed, s.isInferred = nil, false
		if _, err := s.listTree(ctx, s.head); err != nil {
			return nil, err
		} else if entries, ok := s.listed[id]; ok {
			return entries, nil
		}
	}
	for _, query := range []string{"?recursive=1", ""} {
		listing, err := read[treeListing](ctx, s.Reader, "git/trees/"+url.PathEscape(id)+query)
		if err != nil {
			return nil, fmt.Errorf("read tree %s: %w", id, err)
		}
		if listing.Truncated {
			continue
		}
		trees, err := listing.split(id)
		if err != nil {
			return nil, fmt.Errorf("read tree %s: %w", id, err)
		}
		entries := trees[id]
		s.keep(id, trees)
		return entries, nil
	}
	return nil, fmt.Errorf("%w: a folder has more entries than GitHub lists", detectors.ErrLimit)
}

// inferHead reports whether it has worked out the head's trees from its base's.
func (s snapshot) inferHead() bool {
	trees := inferTrees(s.base, s.head, s.changed, func(id string) ([]detectors.Entry, bool) {
		if entries, ok := s.listed[id]; ok {
			return entries, true
		}
		return s.cache.trees.get(s.key(id))
	})
	if s.isInferred = trees != nil && len(s.listed)+len(trees) < treesPerScan; s.isInferred {
		s.keep(s.head, trees)
	}
	return s.isInferred
}

// emptyTree is known to git without being stored, and GitHub answers 404 for it.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

type treeListing struct {
	SHA       string `json:"sha"`
	Truncated bool   `json:"truncated"`
	Tree      []struct {
		Path string `json:"path"`
		Mode string `json:"mode"`
		SHA  string `json:"sha"`
	} `json:"tree"`
}

var modes = map[string]detectors.Mode{
	"040000": detectors.ModeTree,
	"40000":  detectors.ModeTree,
	"100644": detectors.ModeFile,
	"100664": detectors.ModeFile,
	"100755": detectors.ModeExecutable,
	"120000": detectors.ModeSymlink,
	"160000": detectors.ModeSubmodule,
}

// split returns, by id, the entries of the tree and of each subtree whose content is listed.
func (l treeListing) split(id string) (map[string][]detectors.Entry, error) {
	if l.SHA != id || l.Tree == nil {
		return nil, errOtherObject
	}
	ids := map[string]string{"": id} // by folder, with its trailing slash
	folders := map[string][]detectors.Entry{}
	for _, item := range l.Tree {
		mode, known := modes[item.Mode]
		if !known || !IsObjectID(item.SHA) {
			return nil, fmt.Errorf("entry %q has mode %q and id %q", item.Path, item.Mode, item.SHA)
		}
		if mode == detectors.ModeTree {
			if _, twice := ids[item.Path+"/"]; twice {
				return nil, fmt.Errorf("folder %q is listed twice", item.Path)
			}
			ids[item.Path+"/"] = item.SHA
		}
		cut := strings.LastIndexByte(item.Path, '/') + 1
		folder, name := item.Path[:cut], strings.Clone(item.Path[cut:])
		folders[folder] = append(folders[folder], detectors.Entry{Name: name, Mode: mode, ID: item.SHA})
	}
	trees := make(map[string][]detectors.Entry, len(folders))
	for folder, entries := range folders {
		id, listed := ids[folder]
		if !listed {
			return nil, fmt.Errorf("folder %q has entries but is not listed", folder)
		}
		trees[id] = slices.Clone(entries) // without the room that append leaves
	}
	return trees, nil
}

func treeSize(entries []detectors.Entry) int {
	const entrySize = 40
	size := entrySize * cap(entries)
	for _, entry := range entries {
		size += allocated(entry.Name, entry.ID)
	}
	return size
}

func (s snapshot) Blob(ctx context.Context, id string, limit int64) ([]byte, error) {
	blob, err := s.blob(ctx, id, limit)
	if err != nil {
		return nil, fmt.Errorf("read blob %s: %w", id, err)
	}
	if int64(len(blob)) > limit {
		return nil, detectors.ErrTooLarge
	}
	return blob, nil
}

// download stops reading a reply as soon as it is too long for a blob within the limit.
func (r *Repo) download(ctx context.Context, id string, limit int64) ([]byte, error) {
	const (
		largestBlob = 100 << 20 // that GitHub serves
		envelope    = 4096      // the reply's other fields
	)
	client := r.app.client(r.Installation)
	request, err := client.NewRequest(http.MethodGet, r.path("git/blobs/"+url.PathEscape(id)), nil)
	if err != nil {
		return nil, err
	}
	// Base64 with escaped line ends takes less than one and a half times the bytes.
	response, err := client.BareDo(wire.WithReplyLimit(ctx, min(limit, largestBlob)*3/2+envelope), request)
	if hasErrorCode(err, "too_large") {
		return nil, detectors.ErrTooLarge
	} else if err != nil {
		return nil, explain(err)
	}
	defer response.Body.Close()
	var reply struct {
		SHA     string `json:"sha"`
		Size    int    `json:"size"`
		Content []byte `json:"content"`
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return nil, detectors.ErrTooLarge
	}
	switch {
	case err != nil:
		return nil, err
	case reply.SHA != id:
		return nil, errOtherObject
	case reply.Content == nil || len(reply.Content) < reply.Size:
		return nil, errors.New("the reply lacks part of the content")
	}
	return reply.Content, nil
}
