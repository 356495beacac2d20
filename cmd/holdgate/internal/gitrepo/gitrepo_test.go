package gitrepo

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gittest"
	"github.com/holdgate/holdgate/detectors"
)

func open(tb testing.TB, dir string) *Repo {
	tb.Helper()
	repo, err := Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(repo.Close)
	return repo
}

func resolve(tb testing.TB, repo *Repo, revision string) *Commit {
	tb.Helper()
	commit, err := repo.Resolve(revision)
	if err != nil {
		tb.Fatal(err)
	}
	return commit
}

// version is the content of notes.txt in commit n. Versions are alike, so git stores deltas.
func version(n int) string {
	return strings.Repeat("a line that stays\n", 200) + fmt.Sprintln("version", n)
}

// history builds branches c0, c1, ... that merge one another at random, with random dates.
// ancestors[n] has a bit set for n and for each commit it descends from.
func history(tb testing.TB, seed uint64, commits int) (git gittest.Repo, ancestors []uint64) {
	tb.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	var stream strings.Builder
	for n := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/c%d\nmark :%d\ncommitter a <a@example.invalid> %d +0000\ndata 0\n", n, n+1, 1e9+random.IntN(20))
		ancestors = append(ancestors, 1<<n)
		for i, back := range random.Perm(min(n, 6))[:min(n, 1+random.IntN(2))] {
			fmt.Fprintf(&stream, "%s :%d\n", []string{"from", "merge"}[i], n-back)
			ancestors[n] |= ancestors[n-back-1]
		}
		fmt.Fprintf(&stream, "M 644 inline notes.txt\ndata %d\n%s\n", len(version(n)), version(n))
	}
	git = gittest.New(tb)
	git.Pipe(stream.String(), "fast-import", "--quiet")
	return git, ancestors
}

// bestCommon is the definition of the merge bases.
func bestCommon(ancestors []uint64, left, right int) (best []int) {
	common := ancestors[left] & ancestors[right]
	for n := len(ancestors) - 1; n >= 0; n-- {
		if common&(1<<n) != 0 {
			best = append(best, n)
			common &^= ancestors[n]
		}
	}
	return best
}

func TestMergeBasesAreExactOrRefused(t *testing.T) {
	t.Parallel()
	const commits = 40
	var several, refused, answeredShallow int
	for seed := range uint64(4) {
		git, ancestors := history(t, seed, commits)
		shallowDir := t.TempDir()
		git.Git("clone", "--quiet", "--bare", "--depth=3", "--branch=c39", "file://"+git.Dir, shallowDir)
		git.Git("-C", shallowDir, "fetch", "--quiet", "--depth=4", "origin", "c36:c36")
		full, shallow := open(t, git.Dir), open(t, shallowDir)
		var ids []string
		for n := range commits {
			ids = append(ids, resolve(t, full, fmt.Sprint("c", n)).ID())
		}
		for _, repo := range []*Repo{full, shallow} {
			present := make([]*Commit, commits)
			for n, id := range ids {
				present[n], _ = repo.Resolve(id) // The shallow clone lacks some.
			}
			for pair := range commits * commits {
				left, right := present[pair/commits], present[pair%commits]
				if left == nil || right == nil {
					continue
				}
				bases, err := repo.MergeBases(t.Context(), left, right)
				if repo == shallow && err != nil && strings.Contains(err.Error(), "--unshallow") {
					refused++
					continue
				} else if repo == shallow {
					answeredShallow++
				}
				var got []int
				for _, base := range bases {
					got = append(got, slices.Index(ids, base.ID()))
				}
				slices.SortFunc(got, func(a, b int) int { return b - a })
				if want := bestCommon(ancestors, pair/commits, pair%commits); !slices.Equal(got, want) {
					t.Fatalf("seed %d, c%d and c%d: got %v, %v; want %v", seed, pair/commits, pair%commits, got, err, want)
				}
				several += min(len(got)-1, 1)
			}
		}
	}
	if several == 0 || refused == 0 || answeredShallow == 0 {
		t.Errorf("the histories exercise too little: %d with several bases, %d refused, %d answered while shallow", several, refused, answeredShallow)
	}
}

func TestEveryStorageGivesTheSameBlobs(t *testing.T) {
	t.Parallel()
	for name, store := range map[string][]string{
		"loose":         {"fsck"},
		"offset deltas": {"repack", "-adf"},
		"id deltas":     {"-c", "repack.useDeltaBaseOffset=false", "repack", "-adf"},
		"loose-*.pack":  {"maintenance", "run", "--task=loose-objects"},
		"wide offsets":  {"pack-objects", "--all", "--index-version=2,12", ".git/objects/pack/pack"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			git, _ := history(t, 1, 20)
			git.Git(store...)
			git.Git("prune-packed")
			repo := open(t, git.Dir)
			for n := range 20 {
				files := repo.Snapshot(resolve(t, repo, fmt.Sprint("c", n)))
				entries, err := files.Tree(t.Context(), files.Root())
				if err != nil {
					t.Fatal(err)
				}
				size := int64(len(version(n)))
				for range 2 { // The second round meets the cache.
					if _, err := files.Blob(t.Context(), entries[0].ID, size-1); !errors.Is(err, detectors.ErrTooLarge) {
						t.Errorf("c%d, one byte over the limit: got %v", n, err)
					}
					if got, err := files.Blob(t.Context(), entries[0].ID, size); string(got) != version(n) {
						t.Errorf("c%d: got %d bytes, %v", n, len(got), err)
					}
				}
			}
		})
	}
}

func TestDamagedPackIsAnError(t *testing.T) {
	t.Parallel()
	for _, extension := range []string{"idx", "pack"} {
		git, _ := history(t, 1, 5)
		git.Git("repack", "-ad")
		files, _ := filepath.Glob(filepath.Join(git.Dir, ".git/objects/pack/*."+extension))
		if err := errors.Join(os.Chmod(files[0], 0o600), os.Truncate(files[0], 14)); err != nil {
			t.Fatal(err)
		}
		repo, err := Open(git.Dir)
		if err == nil {
			_, err = repo.Resolve("c4")
			repo.Close()
		}
		if err == nil || !strings.Contains(err.Error(), extension+" is damaged") {
			t.Errorf("truncated %s: got %v", extension, err)
		}
	}
}

func TestResolve(t *testing.T) {
	t.Parallel()
	git, _ := history(t, 2, 20)
	merge := git.Git("rev-list", "--merges", "-1", "c19")
	git.Git("branch", "main", merge)
	git.Git("branch", "config", "c3")
	git.Git("tag", "-am", "release", "v1", "c5")
	git.Git("tag", "-am", "nested", "v2", "v1")
	git.Git("update-ref", "refs/remotes/origin/trunk", "c7")
	git.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
	git.Git("fetch", "--quiet", ".", "c8")
	git.Git("tag", "c9", "c1")
	for _, storage := range []string{"fsck", "gc"} {
		git.Git(storage)
		repo := open(t, git.Dir)
		for _, revision := range []string{
			"HEAD", "@", "main", "heads/c9", "refs/tags/c9", "config", "v1", "v2~1", "v1^{}", "origin", "origin/trunk", "FETCH_HEAD",
			"HEAD~", "HEAD~2", "HEAD^", "HEAD^0", "HEAD^2", "HEAD^2~1", "HEAD^^", merge, merge[:7], strings.ToUpper(merge[:9]),
		} {
			if got, want := resolve(t, repo, revision).ID(), git.Git("rev-parse", revision+"^{commit}"); got != want {
				t.Errorf("%s after %s: got %s, want %s", revision, storage, got, want)
			}
		}
		for revision, want := range map[string]string{
			"c9": "ambiguous", "absent": "no such branch", "fffffff": "no such branch", "HEAD^3": "no parent 3", "HEAD~99": "no parent 1",
			"c1..c2": "unknown form", "HEAD@{1}": "unknown form", "../HEAD": "unknown form", "HEAD:notes.txt": "unknown form",
			strings.Repeat("1", 40): "fetch it", git.Git("rev-parse", "HEAD^{tree}"): "is a tree, not a commit",
		} {
			if _, err := repo.Resolve(revision); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", revision, err, want)
			}
		}
	}
}

func TestParseTreeKeepsHostileNamesAndMendsModes(t *testing.T) {
	t.Parallel()
	raw, id := "\x00"+strings.Repeat("\xab", 20), strings.Repeat("ab", 20)
	tree := "040000 .GIT" + raw + "100664 a\nb c" + raw + "100744 .." + raw + "120777 link" + raw + "160000 module" + raw
	got, _ := parseTree([]byte(tree))
	want := []detectors.Entry{
		{Name: ".GIT", Mode: detectors.ModeTree, ID: id},
		{Name: "a\nb c", Mode: detectors.ModeFile, ID: id},
		{Name: "..", Mode: detectors.ModeExecutable, ID: id},
		{Name: "link", Mode: detectors.ModeSymlink, ID: id},
		{Name: "module", Mode: detectors.ModeSubmodule, ID: id},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, ok := parseTree([]byte(tree[:len(tree)-1])); ok {
		t.Error("a truncated tree parsed")
	}
}

func FuzzParseObjects(f *testing.F) {
	id := strings.Repeat("ab", 20)
	f.Add([]byte("100644 name\x00" + id[:20]))
	f.Add([]byte("tree " + id + "\nparent " + id + "\nauthor a\ncommitter a 1 +0000\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, isTree := parseTree(data)
		if _, isCommit := parseCommit(data); isTree && isCommit {
			t.Errorf("both a commit and the tree %v", entries)
		}
	})
}
