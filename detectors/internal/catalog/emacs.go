package catalog

import (
	"errors"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
	"github.com/holdgate/holdgate/detectors/internal/unknown"
)

var emacsRule = rule{
	ID: "emacs/locals", Tool: "Emacs", When: surface.FileOpen,
	Doc: "Emacs applies `.dir-locals.el` to every file that it visits below the folder. An `eval` form holds, as does a " +
		"variable that names a command, program, function or hook. Widths and indentation do not. In the user's own " +
		"start-up files any change beyond comments and layout holds.",
}

var emacs = []*surface.Surface{
	{
		Rule: emacsRule, Paths: "**/{.,_}dir-locals{,-2}.el", Format: emacsLocals,
		Keys: []key{
			{Match: "**/eval", Role: loads, Verb: "runs"},
			{Match: "**/*-{command,cmd,program,executable,interpreter}", Role: command, If: hasText},
			{Match: "**", Role: controls, If: isRiskyEmacsVariable},
		},
	},
	{Rule: emacsRule, Paths: "**/.{emacs,emacs.el,spacemacs} **/{.emacs.d,.config/emacs,.doom.d,.config/doom}/{init,early-init,config}.el", Format: tree.Language("el"), Default: command},
}

// riskyEmacsWords extends the name endings that Emacs itself calls risky.
var riskyEmacsWords = strings.Fields("function functions form forms predicate predicates map keywords exe switches backends frame process")

func isRiskyEmacsVariable(it *surface.Item) bool {
	if it.Node.Kind == tree.Map {
		return false
	}
	words := unknown.Words(it.Node.Key)
	return isActingSetting(it) || isCommand(it) || strings.Contains(it.Node.Text, "lambda") || strings.Contains(it.Node.Text, ":eval") ||
		strings.Contains(it.Node.Key, "-local-") || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(riskyEmacsWords, word) })
}

// emacsLocals reads directory variables as mode or folder, then variable, then the value as Lisp prints it.
var emacsLocals = tree.NewFormat("Emacs Lisp data", func(text string) (*tree.Node, error) {
	reader := lispReader{rest: text + "\n)", line: 1}
	forms, err := reader.list(0)
	if err != nil {
		return nil, err
	}
	if reader.rest != "" {
		return nil, errors.New("a bracket closes nothing")
	}
	root := &tree.Node{Kind: tree.Map, Line: 1}
	for _, form := range forms.Kids {
		root.Kids = append(root.Kids, emacsSections(form.Kids)...)
	}
	return root, nil
})

func emacsSections(entries []*tree.Node) []*tree.Node {
	var sections []*tree.Node
	for _, entry := range entries {
		if len(entry.Kids) == 0 {
			continue
		}
		name, rest := entry.Kids[0], entry.Kids[1:]
		section := &tree.Node{Kind: tree.Map, Line: entry.Line, Key: name.Text}
		if name.Kind == tree.String {
			section.Kids = emacsSections(rest)
		} else {
			section.Kids = emacsVariables(rest)
		}
		sections = append(sections, section)
	}
	return sections
}

func emacsVariables(entries []*tree.Node) []*tree.Node {
	var variables []*tree.Node
	for _, entry := range entries {
		if len(entry.Kids) == 0 {
			continue
		}
		value := &tree.Node{Kind: tree.List, Kids: entry.Kids[1:]}
		if len(value.Kids) == 2 && isLispDot(value.Kids[0]) {
			value = value.Kids[1]
		}
		variable := &tree.Node{Kind: tree.String, Line: entry.Line, Key: entry.Kids[0].Text, Text: value.Text}
		if value.Kind == tree.List {
			var printed strings.Builder
			printLisp(&printed, value)
			variable.Text = printed.String()
		} else if value.Kind == tree.Literal && (value.Text == "t" || value.Text == "nil" || strings.Trim(value.Text, "-0123456789") == "") {
			variable.Kind = tree.Literal
		}
		variables = append(variables, variable)
	}
	return variables
}
