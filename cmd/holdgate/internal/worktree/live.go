package worktree

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/detectors"
)

// A Live is a detectors.Snapshot of a checkout that opens no file until it is asked for. A file's id comes from its path,
// size and times, one of which only the system can set. So it is quick to make, and its ids are not git's.
// It has git's own files and all ignored ones, but no dependencies' folder and no nested repository.
type Live struct {
	root string
	// earlier has the trees of the last Live of this checkout, from which a scan can carry over what it has derived.
	earlier func() map[string]string

	mu sync.Mutex
	// trees has, by id, a row for each entry: its mode, id, name and a NUL.
	trees map[string]string
	// places has the folder on disk of each tree, and sources the file of each blob that may be asked for.
	places, sources map[string]string
}

const (
	idSize   = 40
	modeSize = 6
	// listingKey is where a store has the trees.
	listingKey = "listing"
)

// ReadLive lists a checkout. store is that of its scans.
func ReadLive(ctx context.Context, layout gitrepo.Layout, store detectors.Store) (l *Live, err error) {
	l = &Live{trees: map[string]string{}, places: map[string]string{}, sources: map[string]string{}}
	l.earlier = sync.OnceValue(func() (trees map[string]string) {
		_ = gob.NewDecoder(bytes.NewReader(store.Load(ctx, listingKey))).Decode(&trees) // without them a scan takes longer
		return trees
	})
	own, err := l.listGitFolder(layout)
	if err == nil {
		l.root, err = l.list(ctx, layout.Top, "", excludes(layout), own)
	}
	return l, err
}

// Keep stores the trees for the next Live.
func (l *Live) Keep(ctx context.Context, store detectors.Store) {
	var listing bytes.Buffer
	if gob.NewEncoder(&listing).Encode(l.trees) == nil {
		store.Save(ctx, listingKey, listing.Bytes())
	}
}

func idOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:idSize/2])
}

func row(mode detectors.Mode, id, name string) string {
	return strconv.FormatUint(uint64(mode)|1<<(3*modeSize), 8)[1:] + id + name + "\x00"
}

// fileRow returns "" for a file that is not there.
func fileRow(dir, file, name string) (string, error) {
	mode, stamp, err := stampOf(filepath.Join(dir, file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return row(mode, idOf(dir+"/"+file+"\x00"+stamp), name), err
}

func (l *Live) addTree(dir string, rows []string) string {
	text := strings.Join(rows, "")
	id := idOf(text)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trees[id], l.places[id] = text, dir
	return id
}

// listGitFolder returns the row of the folder in which git's files stand in.
func (l *Live) listGitFolder(layout gitrepo.Layout) (string, error) {
	sources, err := gitFiles(layout)
	rows := map[bool][]string{}
	for _, standIn := range slices.Sorted(maps.Keys(sources)) {
		listed, statErr := fileRow(filepath.Dir(sources[standIn]), filepath.Base(sources[standIn]), path.Base(standIn))
		if isHook := strings.HasPrefix(standIn, hookStandIn); listed != "" {
			rows[isHook], l.sources[listed[modeSize:][:idSize]] = append(rows[isHook], listed), sources[standIn]
		}
		err = cmp.Or(err, statErr)
	}
	hooks := row(detectors.ModeTree, l.addTree("", rows[true]), path.Base(hookStandIn))
	return row(detectors.ModeTree, l.addTree("", append(rows[false], hooks)), path.Dir(configStandIn)), err
}

// spareWorkers lets folders be listed side by side, since most of the time is the system's.
var spareWorkers = make(chan struct{}, 8)

// list returns the id of a folder's tree, or "" for one that is left out. more is a further row.
func (l *Live) list(ctx context.Context, dir, folder string, rules ignoreRules, more string) (string, error) {
	if rules.skip(folder) {
		return "", nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	isNested := folder != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" })
	if rules = rules.within(dir, folder, entries); isNested || rules.isVirtualenv(folder, entries) {
		return "", nil
	}
	rows, errs := make([]string, len(entries)), make([]error, len(entries))
	var working sync.WaitGroup
	for i, entry := range entries {
		name := entry.Name()
		descend := func() {
			var id string
			if id, errs[i] = l.list(ctx, filepath.Join(dir, name), path.Join(folder, name), rules, ""); id != "" {
				rows[i] = row(detectors.ModeTree, id, name)
			}
		}
		switch {
		case name == ".git":
		case !entry.IsDir():
			rows[i], errs[i] = fileRow(dir, name, name)
		default:
			select {
			case spareWorkers <- struct{}{}:
				working.Go(func() { descend(); <-spareWorkers })
			default:
				descend()
			}
		}
	}
	working.Wait()
	return l.addTree(dir, append(rows, more)), cmp.Or(cmp.Or(errs...), ctx.Err())
}

// Root implements detectors.Snapshot.
func (l *Live) Root() string { return l.root }

// Tree implements detectors.Snapshot.
func (l *Live) Tree(_ context.Context, id string) (entries []detectors.Entry, _ error) {
	text, found := l.trees[id]
	if !found {
		if text = l.earlier()[id]; idOf(text) != id {
			return nil, fmt.Errorf("no tree %s", id)
		}
	}
	for listed := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == 0 }) {
		mode, _ := strconv.ParseUint(listed[:modeSize], 8, 32) // as row wrote it
		entry := detectors.Entry{Mode: detectors.Mode(mode), ID: listed[modeSize:][:idSize], Name: listed[modeSize+idSize:]}
		if entries = append(entries, entry); l.places[id] != "" {
			l.sources[entry.ID] = l.places[id] + string(filepath.Separator) + entry.Name
		}
	}
	return entries, nil
}

// Blob implements detectors.Snapshot.
func (l *Live) Blob(_ context.Context, id string, limit int64) ([]byte, error) {
	source, found := l.sources[id]
	if !found {
		return nil, fmt.Errorf("no blob %s", id)
	}
	return ReadFile(source, limit)
}

// ReadFile returns what git would store of a file or a link, or fails as a detectors.Snapshot does.
func ReadFile(name string, limit int64) ([]byte, error) {
	switch info, err := os.Lstat(name); {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(name)
		return []byte(filepath.ToSlash(target)), err
	case !info.Mode().IsRegular():
		return nil, detectors.ErrNotVisible
	case info.Size() > limit:
		return nil, detectors.ErrTooLarge
	}
	return os.ReadFile(name)
}
