package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A location is one path pattern of a surface.
type location struct {
	*owner
	pattern glob.Pattern
}

// An owner is what the locations of one surface share.
type owner struct {
	surface *surface.Surface
	except  []glob.Pattern
	order   int
}

// pathIndex files each pattern under a name that any match must contain, so that most paths are
// tried against none.
type pathIndex struct {
	byName      map[string][]location
	byExtension map[string][]location
	rest        []location
	// folders has the patterns of the folders that tools look in.
	folders map[string][]glob.Pattern
}

var index = sync.OnceValue(func() *pathIndex {
	const usualNames = 1500
	index := &pathIndex{byName: make(map[string][]location, usualNames), byExtension: map[string][]location{}, folders: map[string][]glob.Pattern{}}
	for order, s := range All() {
		own := &owner{s, glob.Compile(s.Except), order}
		for _, pattern := range glob.Compile(s.Paths) {
			index.add(location{own, pattern})
		}
	}
	return index
})

func (index *pathIndex) add(l location) {
	anchor := ""
	for i, segment := range l.pattern {
		if strings.Contains(segment, "*") {
			continue
		}
		anchor = segment
		// The patterns of one folder follow one another.
		if known, folder := index.folders[segment], l.pattern[:i+1]; i < len(l.pattern)-1 && (known == nil || !slices.Equal(known[len(known)-1], folder)) {
			index.folders[segment] = append(known, folder)
		}
	}
	if anchor != "" {
		index.byName[anchor] = append(index.byName[anchor], l)
	} else if ext := extension(l.pattern[len(l.pattern)-1]); ext != "" && !strings.Contains(ext, "*") {
		index.byExtension[ext] = append(index.byExtension[ext], l)
	} else {
		index.rest = append(index.rest, l)
	}
}

func extension(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[dot:]
	}
	return ""
}

// Match returns the surfaces that a path is, on any file system and in any dotfiles spelling.
func Match(path string) []*surface.Surface {
	index := index()
	var found []location
	for _, names := range spellings(path) {
		try := func(locations []location) {
			for _, l := range locations {
				if l.pattern.Match(names) && !glob.Any(l.except, names) {
					found = append(found, l)
				}
			}
		}
		for _, name := range names {
			try(index.byName[name])
		}
		try(index.byExtension[extension(names[len(names)-1])])
		try(index.rest)
	}
	slices.SortFunc(found, func(a, b location) int { return a.order - b.order })
	var surfaces []*surface.Surface
	for _, l := range found {
		surfaces = append(surfaces, l.surface)
	}
	return slices.Compact(surfaces)
}

// IsToolFolder reports whether a tool looks for surfaces in a folder at this path, or below it.
func IsToolFolder(path string) bool {
	return slices.ContainsFunc(spellings(path), func(names []string) bool {
		return glob.Any(index().folders[names[len(names)-1]], names)
	})
}

// spelledNames has git's own folder, and every name that a pattern spells out.
var spelledNames = sync.OnceValue(func() []string {
	return slices.AppendSeq(slices.AppendSeq([]string{".git"}, maps.Keys(index().byName)), maps.Keys(index().folders))
})

// LongName returns the name of git's own folder or of a surface that a folded name, such as
// "vscode~1", can be the Windows short name of.
func LongName(short string) (string, bool) {
	stem, suffix, _ := strings.Cut(short, "~")
	number, _, _ := strings.Cut(suffix, ".")
	if number == "" || strings.Trim(number, "0123456789") != "" || len(stem) > 6 || len(stem) < 2 {
		return "", false
	}
	var matches []string
	for _, name := range spelledNames() {
		long := strings.TrimPrefix(name, ".")
		long = strings.ReplaceAll(strings.TrimSuffix(long, extension(long)), ".", "")
		if long[:min(len(long), 6)] == stem {
			matches = append(matches, name)
		}
	}
	if len(matches) == 0 {
		return "", false
	}
	return slices.Min(matches), true
}

// spellings returns the names of a path and, if a dotfiles manager would install it under
// others, those too.
func spellings(path string) [][]string {
	names := strings.Split(files.Fold(path), "/")
	if installed := installedNames(names); installed != nil {
		return [][]string{names, installed}
	}
	return [][]string{names}
}

var chezmoiPrefixes = strings.Fields("encrypted_ create_ modify_ remove_ symlink_ exact_ external_ private_ readonly_ empty_ executable_")

// installedNames undoes the spellings of chezmoi and Stow, and returns nil if there are none.
func installedNames(names []string) []string {
	var installed []string
	for i, name := range names {
		if !strings.Contains(name, "_") && !strings.HasPrefix(name, "dot-") {
			continue
		}
		for trimmed := ""; trimmed != name; {
			trimmed = name
			for _, prefix := range chezmoiPrefixes {
				name = strings.TrimPrefix(name, prefix)
			}
		}
		if strings.HasPrefix(name, "dot_") || strings.HasPrefix(name, "dot-") {
			name = "." + name[len("dot_"):]
		}
		if name != names[i] {
			if installed == nil {
				installed = slices.Clone(names)
			}
			installed[i] = name
		}
	}
	if last := len(installed) - 1; last >= 0 {
		installed[last] = strings.TrimSuffix(installed[last], ".tmpl")
	}
	return installed
}

// BaseName returns the folded name under which a tool sees the file.
func BaseName(path string) string {
	all := spellings(path)
	names := all[len(all)-1]
	return names[len(names)-1]
}

// manifestTools are the tools that files are first of all for, where others keep their settings in them too.
var manifestTools = map[string]string{
	"package.json": npmScriptRule.Tool, "pyproject.toml": pythonBuildRule.Tool, "setup.cfg": pythonBuildRule.Tool,
	"tox.ini": "tox", "tsconfig.json": "TypeScript", "jsconfig.json": "TypeScript",
}

// OwnerOf returns the rule to name for a file as a whole, given that of any surface that it is by its path.
func OwnerOf(path string, own surface.Rule) surface.Rule {
	if tool, shared := manifestTools[BaseName(path)]; shared {
		own.Tool = tool
	}
	for _, s := range Match(path) {
		if s.Tool == own.Tool {
			return s.Rule
		}
	}
	return own
}
