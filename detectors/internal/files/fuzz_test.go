package files

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// spelledOut is a Source whose ids are their own content. A folder is names joined by commas, where
// "name=target" is a link and "name(entries" a folder that has all the entries after it.
type spelledOut struct{}

func (spelledOut) Blob(id string, _ int64) ([]byte, error) { return []byte(id), nil }

func (spelledOut) Expect(string) {}

func (spelledOut) Tree(id string) ([]Entry, error) {
	var entries []Entry
	rows, inner, nested := strings.Cut(id, "(")
	for row := range strings.SplitSeq(rows, ",") {
		entry := Entry{Name: row, Mode: Executable, ID: row}
		if name, target, ok := strings.Cut(row, "="); ok {
			entry = Entry{Name: name, Mode: Symlink, ID: target}
		}
		entries = append(entries, entry)
	}
	if last := &entries[len(entries)-1]; nested {
		last.Mode, last.ID = Folder, inner
	}
	return entries, nil
}

func FuzzResolve(f *testing.F) {
	for _, path := range []string{"in", "", "./D//b/", `d\b`, "d/up", "a/b", "none/../a", "none/a", "out", "loop/a"} {
		f.Add("a,loop=loop,out=../x,in=d/up,d(up=../A,b", path)
	}
	f.Fuzz(func(t *testing.T, root, path string) {
		tree := NewSession(t.Context()).Open(spelledOut{}, root)
		place := tree.Resolve(path)
		if entry := tree.At(path); entry != place.Entry && tree.Err() == nil {
			t.Errorf("At(%q) = %+v, want %+v", path, entry, place.Entry)
		}
		if place.Outside {
			return
		}
		if place.Entry.Mode == Symlink || len(place.Links) > limit.LinkHops.Max {
			t.Errorf("%q is not followed to its end: %+v", path, place)
		}
		if len(place.Links) == 0 && !strings.Contains(path, "..") && len(appendNames(nil, place.Path)) > len(appendNames(nil, path)) {
			t.Errorf("%q leads deeper than it says, to %q", path, place.Path)
		}
	})
}

// FuzzDiff checks that whatever a walk finds in the new tree alone is reported.
func FuzzDiff(f *testing.F) {
	f.Add("a,b=c,d(e,f(g", "a,a,b=x,d(f,h(g")
	f.Fuzz(func(t *testing.T, beforeRoot, afterRoot string) {
		session := NewSession(t.Context())
		before, after := session.Open(spelledOut{}, beforeRoot), session.Open(spelledOut{}, afterRoot)
		deltas := Diff(before, after)
		known := map[Delta]bool{}
		before.Walk("", before.Root, func(path string, entry Entry) { known[Delta{Path: path, New: entry}] = true })
		after.Walk("", after.Root, func(path string, entry Entry) {
			reported := slices.ContainsFunc(deltas, func(d Delta) bool { return d.Path == path && d.New == entry })
			if !reported && !known[Delta{Path: path, New: entry}] && !errors.Is(session.Err(), limit.ErrExceeded) {
				t.Errorf("%q is new, but not among %+v", path, deltas)
			}
		})
	})
}

func FuzzFold(f *testing.F) {
	f.Add(".G\u200cit. /Hoo\u212as\\a::$DATA")
	f.Fuzz(func(t *testing.T, path string) {
		if once := Fold(path); Fold(once) != once {
			t.Errorf("%q folds to %q, and that to %q", path, once, Fold(once))
		}
	})
}
