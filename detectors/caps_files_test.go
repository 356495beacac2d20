package detectors_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures"
)

// countedText joins a pattern's spellings with each number from 0.
func countedText(pattern string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, pattern, i)
	}
	return text.String()
}

// countedFiles has one file at each of a pattern's paths.
func countedFiles(pattern string, count int, file fixtures.File) fixtures.Files {
	files := fixtures.Files{}
	for i := range count {
		files[fmt.Sprintf(pattern, i)] = file
	}
	return files
}

// filePast is a new file that is past a cap.
func filePast(c *limit.Cap, path string, text func() string) pastCap {
	return pastCap{c, func() detectors.Change { return change(nil, fixtures.Plain(path, text())) }, path}
}

func repeatPast(c *limit.Cap, path, start, part string, count int, end string) pastCap {
	return filePast(c, path, func() string { return start + strings.Repeat(part, count) + end })
}

func treePast(c *limit.Cap, head func() fixtures.Files) pastCap {
	return pastCap{cap: c, change: func() detectors.Change { return change(nil, head()) }}
}

// A fannedTree spells many paths with few objects: each level has width names for the next.
type fannedTree struct {
	width, depth int
	// leaves are in each folder of the last level.
	leaves []detectors.Entry
	blob   []byte
}

func (f fannedTree) Root() string { return fmt.Sprintf("%d:%d", f.depth, len(f.leaves)) }

func (f fannedTree) Tree(_ context.Context, id string) (entries []detectors.Entry, err error) {
	var depth int
	if _, err = fmt.Sscanf(id, "%d:", &depth); depth == 0 {
		return f.leaves, err
	}
	for i := range f.width {
		entries = append(entries, detectors.Entry{Name: fmt.Sprint("d", i), Mode: detectors.ModeTree, ID: fmt.Sprintf("%d:%d", depth-1, len(f.leaves))})
	}
	return entries, nil
}

func (f fannedTree) Blob(_ context.Context, _ string, most int64) ([]byte, error) {
	if int64(len(f.blob)) > most {
		return nil, detectors.ErrTooLarge
	}
	return f.blob, nil
}

func (f fannedTree) with(names ...string) fannedTree {
	for _, name := range names {
		f.leaves = append(f.leaves[:len(f.leaves):len(f.leaves)], detectors.Entry{Name: name, Mode: detectors.ModeFile, ID: "blob"})
	}
	return f
}

func (f fannedTree) added() detectors.Change {
	return detectors.Change{Bases: []detectors.Snapshot{fixtures.Files{}.Snapshot()}, Head: f}
}

// Caps on one file.
func init() {
	const settings = ".vscode/settings.json"
	long, values, kept := strings.Repeat("k", 100_000), limit.Values.Max+1, limit.LockValues.Max+1
	pastCaps = append(pastCaps,
		pastCap{limit.TextSize, func() detectors.Change {
			return fannedTree{blob: make([]byte, limit.TextSize.Max+1)}.with("a.db").added()
		}, "a.db"},
		repeatPast(limit.TextSize, "a.txt", "\xff\xfe", "\x41\x4e", limit.TextSize.Max/5+1, ""),
		repeatPast(limit.SurfaceSize, ".envrc", "", "#\n", limit.SurfaceSize.Max/2, "true"),

		repeatPast(limit.Nesting, settings, "", "[", 1<<20, ""),
		repeatPast(limit.Nesting, ".envrc", "", "$(", 1<<16, ""),
		repeatPast(limit.Nesting, ".envrc", "", "a|", 1<<14, "a"),
		repeatPast(limit.Nesting, workflowPath, "a: &a [*a]", "", 0, ""),
		repeatPast(limit.Nesting, "lefthook.toml", "", "a.", 300, "a = 1"),
		repeatPast(limit.Nesting, "pom.xml", "", "<a>", 300, ""),

		repeatPast(limit.Values, settings, "[", "1,", values, "]"),
		repeatPast(limit.Values, workflowPath, "a: [", "1,", values, "]"),
		repeatPast(limit.Values, workflowPath, "a: &a ["+strings.Repeat("x,", 1000)+"]\nb: [", "*a,", values/1000, "]"),
		repeatPast(limit.Values, "lefthook.toml", "a = ['''x'''', ", "1,", values, "]"),
		repeatPast(limit.Values, "pom.xml", "<!DOCTYPE a [<!ENTITY b '"+strings.Repeat("<b/>", 1000)+"'>]><a>", "&b;", values/1000+1, "</a>"),
		repeatPast(limit.Values, ".npmrc", "", "a\n", values, "registry=https://example.invalid"),
		repeatPast(limit.Values, "pnpm-lock.yaml", "a: [", "1,", values, "]"),
		repeatPast(limit.HCLTokens, "main.tf", "a = [", "1,", limit.HCLTokens.Max/2, "]"),

		repeatPast(limit.WrittenOut, settings, `{"`+long+`": {`, `"a": 1,`, 1000, "}}"),
		repeatPast(limit.WrittenOut, workflowPath, "a: &a "+long+"\nb: [", "*a,", 1000, "]"),
		repeatPast(limit.WrittenOut, "pom.xml", "<!DOCTYPE a [<!ENTITY b '"+long+"'>]><a>", "&b;", 1000, "</a>"),
		repeatPast(limit.WrittenOut, ".npmrc", "", "a="+long[:1000]+"\\\n", 300, "b"),
		repeatPast(limit.WrittenOut, "uv.lock", "[[package]]\nrevision = '"+long+"'\nwheels = [", "{git = 'a:b'},", 1000, "]"),

		repeatPast(limit.LockValues, "package-lock.json", "[", `"/",`, kept, "]"),
		repeatPast(limit.LockValues, "package-lock.json", "[", "1,", kept, "]"),
		repeatPast(limit.LockValues, "pnpm-lock.yaml", "a:\n", "- /\n", kept, ""),
		repeatPast(limit.LockValues, "uv.lock", "", "[[a]]\n", kept, ""),
		repeatPast(limit.LockValues, "Gemfile.lock", "", "\n", kept, ""),
		repeatPast(limit.KeyRepeats, "package-lock.json", "{", `"resolved": "./a",`, limit.KeyRepeats.Max+1, "}"),
		pastCap{limit.VendorAccounts, accountsPastCap, "composer.lock"},
	)
}

// accountsPastCap adds a package of a vendor whose list of accounts is full.
func accountsPastCap() detectors.Change {
	lock := func(count int) fixtures.Files {
		const entry = `{"name": "acme/p%[1]d", "source": {"url": "https://example.invalid/o%[1]d/p"}},`
		return fixtures.Plain("composer.lock", `{"packages": [`+countedText(entry, count)+"]}")
	}
	return change(lock(limit.VendorAccounts.Max), lock(limit.VendorAccounts.Max+1))
}

// Caps on trees, links and the whole scan.
func init() {
	link := func(target string) fixtures.File { return fixtures.File{Mode: detectors.ModeSymlink, Text: target} }
	pastCaps = append(pastCaps,
		pastCap{cap: limit.ChangedFiles, change: fannedTree{width: 47, depth: 3}.with("f").added},
		pastCap{cap: limit.Folders, change: fannedTree{width: 1001, depth: 2}.added},
		pastCap{cap: limit.FolderDepth, change: fannedTree{width: 1, depth: 300}.with("f").added},
		pastCap{cap: limit.PathBytes, change: fannedTree{width: 40, depth: 1}.with(strings.Repeat("f", 1<<20)).added},
		pastCap{cap: limit.Entries, change: func() detectors.Change {
			base := fannedTree{width: 1001, depth: 1}.with(strings.Fields(countedText("f%04d ", 5000))...)
			return detectors.Change{Bases: []detectors.Snapshot{base}, Head: base.with("g")}
		}},
		pastCap{cap: limit.Surfaces, change: func() detectors.Change {
			c := fannedTree{width: 47, depth: 3}.with(".envrc").added()
			base := c.Head.(fannedTree)
			c.Bases[0], c.Head = base, topFile{base}
			return c
		}},
		treePast(limit.LinkedPaths, linksToEachOther),
		treePast(limit.LinkSteps, func() fixtures.Files {
			files := countedFiles("l%d", 10, link("loop"))
			files["loop"] = link("loop" + strings.Repeat("/a", 2000))
			return files
		}),
		pastCap{limit.LinkLength, func() detectors.Change {
			return change(nil, fixtures.Files{"l": link(strings.Repeat("./", limit.LinkLength.Max/2) + "../a")})
		}, "l"},
		pastCap{limit.LinkHops, func() detectors.Change {
			files := fixtures.Files{}
			for i := range limit.LinkHops.Max + 1 {
				files[fmt.Sprint("l", i)] = link(fmt.Sprint("l", i+1))
			}
			return change(nil, files)
		}, "l0"},

		pastCap{cap: limit.BytesRead, change: func() detectors.Change {
			return fannedTree{width: limit.BytesRead.Max>>20 + 1, depth: 1, blob: make([]byte, 1<<20)}.with("a.bin").added()
		}},
		treePast(limit.ParsedValues, func() fixtures.Files {
			files := fixtures.Files{}
			for i := range limit.ParsedValues.Max/limit.Values.Max + 1 {
				files[fmt.Sprintf("d%d/.vscode/tasks.json", i)] = fixtures.File{Text: strings.Repeat("[", 300+i)}
			}
			return files
		}),
		pastCap{cap: limit.Findings, change: fannedTree{width: 37, depth: 3}.with(".git").added},
		pastCap{cap: limit.FindingText, change: func() detectors.Change {
			return fannedTree{width: 40, depth: 1, blob: []byte("\u202e" + strings.Repeat("a", 1<<20))}.with("a.txt").added()
		}},
		pastCap{limit.BumpLookups, bumpsPastCap, workflowPath},
	)
}

// A topFile is a fannedTree with one more file at its top.
type topFile struct{ fannedTree }

func (topFile) Root() string { return "top" }

func (t topFile) Tree(ctx context.Context, id string) ([]detectors.Entry, error) {
	if id != t.Root() {
		return t.fannedTree.Tree(ctx, id)
	}
	entries, err := t.fannedTree.Tree(ctx, t.fannedTree.Root())
	return append(entries, detectors.Entry{Name: "notes.txt", Mode: detectors.ModeFile, ID: "blob"}), err
}

// bumpsPastCap has only bumps that a look-up would show to be routine.
func bumpsPastCap() detectors.Change {
	steps := func(version string) fixtures.Files {
		return fixtures.Plain(workflowPath, "on: push\njobs: {a: {steps: ["+countedText("{uses: acme/a%d@"+version+"},", limit.BumpLookups.Max+1)+"]}}")
	}
	c := change(steps("v1"), steps("v2"))
	c.Policy, c.Releases = policy.Default(), released(30, detectors.StandingRelease)
	c.Policy.Routine.ActionBumps = time.Hour
	return c
}

func TestSourceAtItsOwnLimitHolds(t *testing.T) {
	t.Parallel()
	c := change(nil, fixtures.Plain(".envrc", "# only a comment\n"))
	c.Head = failing{c.Head, fmt.Errorf("%w: 1,000 API calls", detectors.ErrLimit)}
	if held := scan(t, c).Held(); len(held) != 1 || !strings.Contains(held[0].Summary, "1,000 API calls") {
		t.Errorf("held %+v, want the source's limit", held)
	}
}

// linksToEachOther has files enough that the paths through its links outnumber the links followed.
func linksToEachOther() fixtures.Files {
	files := countedFiles("d%d/.vscode", 6, fixtures.File{Mode: detectors.ModeSymlink, Text: ".."})
	maps.Copy(files, countedFiles("f%d", 1000, fixtures.File{}))
	return files
}
