package reach

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// stylesheet is CSS as Tailwind 4 reads it for code: @plugin and @config load a module.
var stylesheet = &surface.Surface{Rule: catalog.Script.Rule, Format: tree.NewFormat("CSS", parseDirectives), Keys: []surface.Key{
	{Match: "plugin config", Role: surface.Loads, Set: true, Names: besideStylesheet("", ".js", ".mjs", ".cjs", ".ts", "/index.js")},
	{Match: "import", Role: surface.Loads, As: surface.SameKind, Names: besideStylesheet("", ".css"), Ignores: func(*surface.Change) bool { return true }},
}}

const cssString = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	// Escapes, comments and strings are matched so that they are passed.
	cssDirective = clue.Pattern(`(?s)\\.|/\*.*?\*/|` + cssString + `|@(plugin|config|import|reference)\b((?:/\*.*?\*/|` + cssString + `|[^;{])*)`)
	cssPath      = clue.Pattern(`["'](\.[^"']*)["']`)
)

func parseDirectives(text string) (*tree.Node, error) {
	root := &tree.Node{Kind: tree.Map, Line: 1}
	line, counted := 1, 0
	for _, at := range cssDirective().FindAllStringSubmatchIndex(text, -1) {
		if at[2] < 0 {
			continue
		}
		line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
		name := strings.Replace(text[at[2]:at[3]], "reference", "import", 1)
		if root.Get(name) == nil {
			root.Kids = append(root.Kids, &tree.Node{Kind: tree.List, Line: line, Key: name})
		}
		list := root.Get(name)
		list.Kids = append(list.Kids, &tree.Node{Kind: tree.String, Line: line, Text: strings.ReplaceAll(strings.TrimSpace(text[at[4]:at[5]]), "'", `"`)})
	}
	return root, nil
}

// besideStylesheet returns the Names of a directive whose relative path may lack one of ends.
func besideStylesheet(ends ...string) func(string, *surface.Item) []string {
	return func(file string, it *surface.Item) (names []string) {
		for _, match := range cssPath().FindAllStringSubmatch(it.Node.Text, -1) {
			for _, end := range ends {
				names = append(names, path.Join(path.Dir(file), match[1]+end))
			}
		}
		return names
	}
}

const mainStylesheets = "app application global globals index input main style styles tailwind"

// projectStyles is for Tailwind as a bundler's plugin, which may be given any stylesheet.
// A changed directive holds in all, and only those with a usual name are read for their modules.
func (w *walker) projectStyles(from trail, folder string) {
	w.mark(from, files.Join(folder, "**/*.css"), stylesheet, "")
	for name := range strings.FieldsSeq(mainStylesheets) {
		w.load(from, files.Join(folder, "**/"+name+".css"), stylesheet)
	}
}
