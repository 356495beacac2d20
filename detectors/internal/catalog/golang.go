package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/clue"

	"golang.org/x/mod/modfile"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var goModuleRule = rule{
	ID: "go/module", Tool: "Go", When: surface.Build,
	Doc: "`replace` makes a module's code come from somewhere else, `tool` makes a package runnable by a short name, and " +
		"`toolchain` can name a program to run in Go's place. These hold. Requirements, checksums, Go's version, and " +
		"a replacement by another version of the same module do not.",
}

var goModuleKeys = []key{
	{Match: "replace/*", Role: controls, Narrows: isSourceRemoved},
	{Match: "tool", Role: allows},
	{Match: "toolchain", Role: controls},
}

// GoModule is go.mod.
var GoModule = &surface.Surface{Rule: goModuleRule, Paths: "**/go.mod", Format: tree.NewFormat("go.mod", parseGoModule), Keys: goModuleKeys}

var goSurfaces = []*surface.Surface{
	GoModule,
	{Rule: goModuleRule, Paths: "**/go.work", Format: tree.NewFormat("go.work", parseGoWorkspace), Keys: goModuleKeys},
}

// anyGoVersion accepts a version that is a branch or a commit, as the go command does.
func anyGoVersion(_, version string) (string, error) { return version, nil }

func parseGoModule(text string) (*tree.Node, error) {
	file, err := modfile.Parse("go.mod", []byte(text), anyGoVersion)
	if err != nil {
		return nil, err
	}
	return goDirectives(file.Replace, file.Tool, file.Toolchain), nil
}

func parseGoWorkspace(text string) (*tree.Node, error) {
	file, err := modfile.ParseWork("go.work", []byte(text), anyGoVersion)
	if err != nil {
		return nil, err
	}
	return goDirectives(file.Replace, nil, file.Toolchain), nil
}

var goRelease = clue.Pattern(`^(default|go1[\d.]*((rc|beta)\d+)?)$`)

func goDirectives(replacements []*modfile.Replace, tools []*modfile.Tool, toolchain *modfile.Toolchain) *tree.Node {
	replace, tool := &tree.Node{Kind: tree.Map, Line: 1, Key: "replace"}, &tree.Node{Kind: tree.List, Line: 1, Key: "tool"}
	root := &tree.Node{Kind: tree.Map, Line: 1, Kids: []*tree.Node{replace, tool}}
	for _, r := range replacements {
		if r.New.Path != r.Old.Path {
			replace.Kids = append(replace.Kids, &tree.Node{Kind: tree.String, Line: r.Syntax.Start.Line, Key: r.Old.String(), Text: r.New.String()})
		}
	}
	for _, t := range tools {
		tool.Kids = append(tool.Kids, &tree.Node{Kind: tree.String, Line: t.Syntax.Start.Line, Text: t.Path})
	}
	if toolchain != nil && !goRelease().MatchString(toolchain.Name) {
		root.Kids = append(root.Kids, &tree.Node{Kind: tree.String, Line: toolchain.Syntax.Start.Line, Key: "toolchain", Text: toolchain.Name})
	}
	return root
}
