package detectors

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var symlinkRule = surface.Rule{
	ID: "git/symlink", Tool: "Git", When: surface.Checkout,
	Doc: "A symlink holds if it leaves the repository, leads into `.git`, leads to a file that a tool acts on, or " +
		"stands where a tool looks for one. Writing to such a link, or reading through it, crosses a boundary that its " +
		"path does not show. Links between ordinary files are notices.",
}

// judgeSymlinks holds the links that cross a boundary, and makes notices of the other new ones.
func (c *comparison) judgeSymlinks() {
	var diverted map[string]string
	for _, delta := range c.deltas {
		if c.session.Err() != nil {
			return
		}
		if delta.New.Mode != files.Symlink {
			if delta.Old.Mode == files.Symlink && c.standsInForSurface(c.base, delta.Path) {
				c.add(fileFinding(symlinkRule, delta, "a link that stood where a tool looks is removed, and with it whatever it made that tool do"))
			}
			continue
		}
		place := c.head.Resolve(delta.Path)
		danger := c.linkDanger(delta.Path, place)
		if danger == "" && place.Entry.Mode == files.Folder {
			if diverted == nil {
				diverted = c.divertedLinks()
			}
			if other, ok := diverted[delta.Path]; ok {
				danger = "lies on the way of the link " + surface.Quote(other) + ", which then leads out of the repository or into .git"
			}
		}
		target, err := c.head.Target(delta.Path, delta.New)
		if err != nil {
			danger = "cannot be read (" + err.Error() + ")"
		}
		// What the link leads to is part of what is approved.
		f := fileFinding(symlinkRule, delta, "the link to "+surface.Quote(target)+" "+danger, place.Path, c.contentBehind(delta.Path, place))
		if danger == "" {
			f = fileFinding(symlinkRule, delta, "the link to "+surface.Quote(target)+" stays among ordinary files").asNotice()
		}
		f.isGrave = isInGitFolder(place.Path)
		f.Evidence = delta.Path + " → " + target
		c.add(f)
	}
}

// contentBehind returns the id of what a tool reads through a link, or "" if none reads through it.
func (c *comparison) contentBehind(link string, place files.Place) string {
	if c.standsInForSurface(c.head, link) {
		return place.Entry.ID
	}
	return ""
}

// linkDanger completes the sentence "the link ...", or returns "" for a harmless one.
func (c *comparison) linkDanger(link string, place files.Place) string {
	switch {
	case place.Outside:
		return "leads out of the repository"
	case isInGitFolder(place.Path):
		return "leads into .git, where git keeps its hooks and config"
	case place.Path == "":
		return "leads to the top of the repository, and so gives .git another path"
	case c.standsInForSurface(c.head, link):
		return "stands where a tool looks, so that tool acts on " + surface.Quote(place.Path)
	case c.standsInForSurface(c.head, place.Path):
		return "leads to " + surface.Quote(place.Path) + ", so a write to the link changes what a tool does"
	}
	return ""
}

// standsInForSurface reports whether a tool acts on what is at path, or looks inside it.
func (c *comparison) standsInForSurface(t *files.Tree, path string) bool {
	if len(catalog.Match(path)) > 0 || len(c.uses(path)) > 0 {
		return true
	}
	if !catalog.IsToolFolder(path) {
		return false
	}
	// A plain name such as "docs" or "hooks" is a tool's only if it has that tool's files.
	found := strings.Contains("/"+path, "/.")
	if entry := t.Resolve(path).Entry; !found && entry.Mode == files.Folder {
		found = slices.ContainsFunc(t.List(entry.ID), func(e files.Entry) bool { return len(catalog.Match(files.Join(path, e.Name))) > 0 })
	}
	return found
}

// divertedLinks maps each link that another passes on its way out of bounds to that other link.
func (c *comparison) divertedLinks() map[string]string {
	diverted := map[string]string{}
	c.head.Walk("", c.head.Root, func(path string, entry files.Entry) {
		if entry.Mode != files.Symlink {
			return
		}
		if place := c.head.Resolve(path); place.Outside || isInGitFolder(place.Path) {
			for _, passed := range place.Links {
				diverted[passed] = path
			}
		}
	})
	return diverted
}

func isInGitFolder(path string) bool {
	return slices.ContainsFunc(strings.Split(files.Fold(path), "/"), isGitFolder)
}
