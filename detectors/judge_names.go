package detectors

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var nameRule = surface.Rule{
	ID: "git/name", Tool: "Git", When: surface.Checkout, Grave: true,
	Doc: "A name holds if macOS or Windows would take it for `.git`, if it is the Windows short name of a file that a " +
		"tool acts on, or if git itself would never write it, such as `..` or the same name twice in a folder.",
}

// judgeNames holds the paths that a checkout may put somewhere other than where they seem to be.
func (c *comparison) judgeNames() {
	for _, delta := range c.deltas {
		if !delta.New.Exists() {
			continue
		}
		if delta.Malformed {
			c.add(fileFinding(nameRule, delta, "the path has a name that git would never write, so checkouts may disagree on what it is"))
		} else if fault := nameFault(delta.Path); fault != "" {
			c.add(fileFinding(nameRule, delta, fault+" "+nameRule.When.Words()))
		}
	}
}

// nameFault says where else a path can land, or returns "".
func nameFault(path string) string {
	for name := range strings.SplitSeq(files.Fold(path), "/") {
		long, isShort := catalog.LongName(name)
		switch {
		case isGitFolder(name):
			return "the path can land in git's own folder, among its hooks and config,"
		case isShort:
			return "on Windows " + surface.Quote(name) + " can be another name for " + surface.Quote(long)
		case strings.Trim(name, ". ") == "" && strings.Count(name, ".") <= 2:
			return "the path can land outside its folder"
		}
	}
	return ""
}

// isGitFolder reports whether macOS or Windows takes a folded name for ".git".
func isGitFolder(name string) bool {
	long, _ := catalog.LongName(name)
	return name == ".git" || long == ".git"
}
