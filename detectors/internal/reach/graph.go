package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Use is a way in which a tool comes to act on a file.
type Use struct {
	Surface *surface.Surface
	// SeenAs is the path that the tool opens, which a symlink can make differ from the file's own.
	SeenAs string
	// Part is the key path, such as "scripts/test", of all that is reached of a task file.
	// It may have wildcards. Empty means the whole file.
	Part string
	// Origin is the rule of the automatic surface, and Via the chain from it to the file.
	// Both are zero for a file that is such a surface itself.
	Origin surface.Rule
	Via    []string
	// Interpreted is set if another program reads the file, so that its executable bit is of no account.
	Interpreted bool
}

// Covers reports whether the use reaches the value at the given keys.
func (u Use) Covers(keys []string) bool {
	path := strings.Join(keys, "/")
	return u.Part == "" || glob.Name(u.Part, path) || strings.HasPrefix(path, u.Part+"/") || strings.HasPrefix(u.Part, path+"/") || path == ""
}

// A Graph says which files the surfaces of a tree lead to, whether or not they exist.
type Graph struct {
	uses     map[string][]Use // by folded path
	patterns []patternUse
}

// A patternUse is of every file that a name with wildcards, or with unknown parts, may mean.
type patternUse struct {
	pattern glob.Pattern
	use     Use
}

// mayMean rules out the matches that nobody runs: a Go test, which only the test runner builds,
// and the prose and data beside a script whose name is unknown.
func (p patternUse) mayMean(path string) bool {
	anyName := strings.HasSuffix(p.pattern[len(p.pattern)-1], "*")
	return p.use.Surface != catalog.Script ||
		!strings.HasSuffix(path, "_test.go") && (!anyName || !clue.Among(extensionOf(path), ".md .rst .txt .json .lock .yml .yaml .toml .xml .png .svg"))
}

// Uses returns the ways in which a path is reached, by the shortest chain first.
func (g *Graph) Uses(path string) []Use {
	folded := files.Fold(path)
	uses := slices.Clip(g.uses[folded])
	if len(g.patterns) == 0 {
		return uses
	}
	names := strings.Split(folded, "/")
	for _, p := range g.patterns {
		if p.pattern.Match(names) && p.mayMean(folded) {
			p.use.SeenAs, p.use.Via = path, append(slices.Clip(p.use.Via), path)
			uses = append(uses, p.use)
		}
	}
	return uses
}
