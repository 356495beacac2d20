package worktree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
)

// ignoreRules are git's, for some folder.
type ignoreRules []gitignore.Pattern

// dependencyFolders are skipped where git ignores them, as is an ignored virtualenv.
var dependencyFolders = []string{"node_modules", "vendor", "target", "site-packages", "Pods", ".terraform", ".gradle", ".tox"}

func excludes(layout gitrepo.Layout) ignoreRules {
	return patterns(filepath.Join(layout.CommonDir, "info", "exclude"), "")
}

// within adds the rules of a folder, which is dir on the disk and has the given entries.
func (r ignoreRules) within(dir, folder string, entries []fs.DirEntry) ignoreRules {
	if !has(entries, ".gitignore") {
		return r
	}
	return slices.Concat(r, patterns(filepath.Join(dir, ".gitignore"), folder))
}

func (r ignoreRules) match(name string, isFolder bool) bool {
	return gitignore.NewMatcher(r).Match(strings.Split(name, "/"), isFolder)
}

func (r ignoreRules) skip(folder string) bool {
	return slices.Contains(dependencyFolders, path.Base(folder)) && r.match(folder, true)
}

func (r ignoreRules) isVirtualenv(folder string, entries []fs.DirEntry) bool {
	return folder != "" && has(entries, "pyvenv.cfg") && r.match(path.Join(folder, "pyvenv.cfg"), false)
}

func has(entries []fs.DirEntry, file string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == file && e.Type().IsRegular() })
}

// patterns gives none for a file that cannot be read, so that more is judged, never less.
func patterns(file, folder string) (rules ignoreRules) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			rules = append(rules, gitignore.ParsePattern(line, strings.FieldsFunc(folder, func(r rune) bool { return r == '/' })))
		}
	}
	return rules
}
