package detectors

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
	"github.com/holdgate/holdgate/detectors/internal/unknown"
)

var unknownRule = surface.Rule{
	ID: "unknown/command", Tool: "an unknown tool", When: surface.ToolRun,
	Doc: "A dotfile, a file in a dot-folder or another config of a tool that holdgate does not know holds when a new or " +
		"changed value is a command. So does code in such a tool's `hooks` or `plugins` folder. No list names every tool, and " +
		"whichever reads the file may run it. The more a key says, the less its value has to: shell syntax, a script, a known " +
		"program with arguments or any program with a flag counts under a key that says nothing; a name with an operand, or a " +
		"source file, under a key for something to do, such as `build`; a name with any words in a table such as `hooks`; and a " +
		"name alone under an event or a key such as `command`. A choice, a colour, a date format, help text, a module's path under " +
		"a key such as `alias` or `entry`, a data file and a removed command do not hold.",
}

var unknownPlugin = &surface.Surface{Rule: unknownRule, Format: tree.Script, Default: surface.Command, Hook: true}

// manifests mark a folder as the top of a project.
var manifests = []string{
	"package.json", "deno.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "Gemfile", "composer.json",
	"pom.xml", "build.gradle", "build.gradle.kts", "mix.exs", "pubspec.yaml", "Package.swift",
}

// judgeUnknownTools looks for commands in the configs and plugins that no other judge knows.
func (c *comparison) judgeUnknownTools() {
	for _, delta := range c.deltas {
		if !delta.New.IsFile() {
			continue
		}
		kind := unknown.KindOf(files.Fold(delta.Path), func() bool { return c.isProject(files.Dir(delta.Path)) })
		switch {
		case kind == unknown.Other || c.isKnown(delta.Path):
		case kind == unknown.Config:
			c.judgeUnknownConfig(delta)
		case !isInKnownFolder(delta.Path):
			c.judgeUses(delta, []reach.Use{{Surface: unknownPlugin, SeenAs: delta.Path}})
		}
	}
}

func (c *comparison) isProject(folder string) bool {
	return folder == "" || slices.ContainsFunc(manifests, func(name string) bool { return c.head.Has(files.Join(folder, name)) })
}

// isKnown reports whether another rule judges a file, or would if it were where its tool looks,
// as with a workflow in an example's own .github folder.
func (c *comparison) isKnown(path string) bool {
	if slices.ContainsFunc(c.ownSurfaces(path), catalog.SpeaksForFile) || len(c.uses(path)) > 0 {
		return true
	}
	for i := range len(path) {
		if strings.HasPrefix(path[i:], "/.") && slices.ContainsFunc(c.ownSurfaces(path[i+1:]), catalog.SpeaksForFile) {
			return true
		}
	}
	return false
}

// isInKnownFolder reports whether a file is in the dot-folder of a tool whose surfaces say which scripts it runs.
func isInKnownFolder(path string) bool {
	return slices.ContainsFunc(strings.Split(files.Fold(files.Dir(path)), "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") && name != ".config" && name != ".local" && catalog.IsToolFolder(name)
	})
}

func (c *comparison) judgeUnknownConfig(delta files.Delta) {
	commands, err := c.addedCommands(delta)
	if err != nil {
		c.add(fileFinding(unreadableRule, delta, "the file "+err.Error()+", so it may give a tool a command to run"))
	}
	for _, added := range commands {
		text := strings.Join(added.Words, " ")
		subject := "a line"
		if key := strings.Trim(strings.Join(added.Keys, "."), "."); key != "" {
			subject = "the setting " + surface.Quote(key)
		}
		summary := fmt.Sprintf("%s has the command %s, which may run %s", subject, surface.Quote(text), unknownRule.When.Words())
		f := newFinding(unknownRule, delta.Path, summary, modes(delta), added.Identity())
		f.Line, f.Evidence, f.Power = added.Line, text, Workstation
		c.add(f)
	}
}

// addedCommands returns an error that completes the sentence "the file ...".
func (c *comparison) addedCommands(delta files.Delta) ([]unknown.Command, error) {
	if delta.Old.ID == delta.New.ID && delta.Old.IsFile() {
		return nil, nil
	}
	var before []byte
	var oldErr error
	after, err := c.head.Read(delta.Path, delta.New, int64(limit.SurfaceSize.Max))
	if err == nil && delta.Old.IsFile() {
		before, oldErr = c.base.Read(delta.Path, delta.Old, int64(limit.SurfaceSize.Max))
	}
	if errors.Is(err, ErrNotVisible) || errors.Is(oldErr, ErrNotVisible) {
		if hunk, ok := c.hunk(delta); ok {
			return unknown.AddedLines(files.Fold(delta.Path), unknownLines(hunk.Removed), unknownLines(hunk.Added))
		}
	}
	if err != nil {
		return nil, files.Unreadable(err, int64(limit.SurfaceSize.Max))
	}
	type result struct {
		commands []unknown.Command
		err      error
	}
	added := limit.Await(c.session.Budget, len(before)+len(after), func() (r result) {
		r.commands, r.err = unknown.Added(files.Fold(delta.Path), before, after)
		return r
	})
	return added.commands, added.err
}

func unknownLines(lines []Line) []unknown.Line {
	converted := make([]unknown.Line, len(lines))
	for i, line := range lines {
		converted[i] = unknown.Line(line)
	}
	return converted
}
