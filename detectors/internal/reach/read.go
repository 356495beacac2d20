package reach

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Read returns what matters of a file to a surface. seenAs is the path under which the tool
// opens it. An error completes the sentence "the file ...".
func (c *Cache) Read(t *files.Tree, s *surface.Surface, seenAs string, entry files.Entry) (*surface.Item, error) {
	noteOpened(t, s, seenAs, entry)
	name := catalog.BaseName(seenAs)
	template := isTemplate(seenAs)
	key := documentKey{s, name, entry.ID}
	if template {
		key.name += ".tmpl"
	}
	if d, ok := c.documents.get(key); ok {
		return d.root, d.err
	}
	if template {
		// A template's directives run wherever they stand, comments included.
		s = verbatimTemplate
	}
	parsed := c.parse(t, s, seenAs, entry)
	d := limit.Await(t.Budget, parsed.size, func() document { return project(s, parsed.root, parsed.err) })
	if parsed.size > 0 && t.Err() == nil {
		c.documents.put(key, d, parsed.size)
	}
	return d.root, d.err
}

var verbatimTemplate = &surface.Surface{Format: tree.Verbatim, Default: surface.Command}

func isTemplate(path string) bool { return strings.HasSuffix(files.Fold(path), ".tmpl") }

// Expect says that a file is likely to be read as a surface, or as a program, soon.
func (c *Cache) Expect(t *files.Tree, s *surface.Surface, seenAs string, entry files.Entry) {
	_, isParsed := c.documents.get(documentKey{s, catalog.BaseName(seenAs), entry.ID})
	if _, hasText := c.texts.get(entry.ID); !isParsed && !hasText {
		t.Expect(entry)
	}
}

// expectBeside is for a sourced script, since a shell program that sources one mostly sources its neighbours too.
func (w *walker) expectBeside(file string) {
	if folder := w.tree.Resolve(files.Dir(file)).Entry; folder.Mode == files.Folder && !w.expectedIn[folder.ID] {
		w.expectedIn[folder.ID] = true
		kids := slices.DeleteFunc(slices.Clone(w.tree.List(folder.ID)), func(kid files.Entry) bool { return !strings.HasSuffix(kid.Name, ".sh") })
		for _, kid := range kids[:min(len(kids), limit.ScriptsAhead.Max)] {
			w.cache.Expect(w.tree, catalog.Script, kid.Name, kid)
		}
	}
}

// Prepare parses files ahead of Read, on several processors. The tree is still read from one goroutine.
func (c *Cache) Prepare(t *files.Tree, located []Located) {
	for _, file := range located {
		for _, s := range file.Surfaces {
			c.Expect(t, s, file.Path, file.Entry)
		}
	}
	crew := t.Crew(min(runtime.GOMAXPROCS(0), 4), 2) // Aliases can make a large tree of a small file.
	defer crew.Wait()
	// A larger file is left to Read, so that only one large tree is being built at a time.
	const small = 128 << 10
	var room atomic.Int64
	room.Store(cacheBudget / 2)
	for _, file := range located {
		name := catalog.BaseName(file.Path)
		unread := slices.DeleteFunc(slices.Clone(file.Surfaces), func(s *surface.Surface) bool {
			_, cached := c.documents.get(documentKey{s, name, file.Entry.ID})
			return cached || s.Limit != 0 || s.Format != file.Surfaces[0].Format
		})
		if len(unread) == 0 || !file.Entry.IsFile() || isTemplate(file.Path) {
			continue
		}
		if room.Load() < 0 || t.Err() != nil {
			break
		}
		data, err := t.Read(file.Path, file.Entry, int64(limit.SurfaceSize.Max))
		if len(data) > small {
			room.Add(int64(-len(data)))
		} else if err == nil {
			crew.Go(func() {
				root, err := unread[0].Format.Parse(name, data)
				cost := spendOnParse(t, data, root, err)
				room.Add(int64(-(cost + entryCost) * len(unread)))
				for _, s := range unread {
					c.documents.put(documentKey{s, name, file.Entry.ID}, project(s, root, err), cost)
				}
			})
		}
	}
}

// spendOnParse charges the scan for a parsed file, and returns its cost in a cache: its size, or
// the size that so many values usually have.
func spendOnParse(t *files.Tree, data []byte, root *tree.Node, err error) int {
	const valueSize = 16
	work := tree.Work(data, root, err)
	t.Spend(limit.ParsedValues, work)
	return max(len(data), valueSize*work)
}

func project(s *surface.Surface, root *tree.Node, err error) document {
	if err != nil {
		return document{err: err}
	}
	return document{root: s.Project(root)}
}

// A parse is a file read in one format. Its size is its cost in a cache, and 0 if it was not read.
type parse struct {
	format   *tree.Format
	name, id string
	limit    int64
	root     *tree.Node
	err      error
	size     int
}

// parse remembers its last result, since the surfaces of one file are read one after another.
func (c *Cache) parse(t *files.Tree, s *surface.Surface, seenAs string, entry files.Entry) *parse {
	p := &parse{format: s.Format, name: catalog.BaseName(seenAs), id: entry.ID, limit: cmp.Or(s.Limit, int64(limit.SurfaceSize.Max))}
	if last := c.lastParse.Load(); last != nil && last.format == p.format && last.name == p.name && last.id == p.id && last.limit == p.limit {
		return last
	}
	data, err := t.Read(seenAs, entry, p.limit)
	if errors.Is(err, files.ErrTooLarge) && s.Limit == 0 {
		p.err = tree.Past(limit.SurfaceSize)
		return p
	} else if err != nil {
		p.err = files.Unreadable(err, p.limit)
		return p
	}
	parsed := limit.Await(t.Budget, len(data), func() *parse {
		p.root, p.err = p.format.Parse(p.name, data)
		return p
	})
	if parsed == nil {
		return &parse{err: t.Err()}
	}
	p.size = spendOnParse(t, data, p.root, p.err)
	c.lastParse.Store(p)
	return p
}

// Mentions reports whether a search finds something in a program. One that is too large to read may have anything.
func (c *Cache) Mentions(t *files.Tree, path string, entry files.Entry, search func(text string) bool) bool {
	text, err := c.text(t, path, entry)
	return err != nil || search(text)
}

// text returns what a shell would read of a program: all of a script, and of a binary what comes before its data,
// which starts at two NULs in a row.
func (c *Cache) text(t *files.Tree, path string, entry files.Entry) (string, error) {
	noteOpened(t, nil, path, entry)
	if text, ok := c.texts.get(entry.ID); ok {
		return text, nil
	}
	data, err := t.Read(path, entry, int64(limit.FollowedScript.Max))
	if errors.Is(err, files.ErrTooLarge) {
		return "", tree.Past(limit.FollowedScript)
	} else if err != nil {
		return "", err
	}
	text, _, _ := strings.Cut(tree.Text(data), "\x00\x00")
	text = strings.ReplaceAll(strings.Clone(text), "\r", "\n")
	c.texts.put(entry.ID, text, len(text)/4)
	return text, nil
}
