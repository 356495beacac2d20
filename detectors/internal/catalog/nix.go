package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	nixRule = rule{
		ID: "nix/shell", Tool: "Nix", When: surface.EnterFolder,
		Doc: "Nix evaluates these files, and runs their hooks, when a dev shell or a Replit or Firebase Studio workspace " +
			"starts; with direnv that is on entering the folder. They are code, so any change beyond comments, layout " +
			"and the description holds, also in the Nix files that they import.",
	}
	nixShell = withMentions(nixMentions, &surface.Surface{
		Rule: nixRule, Paths: "**/{shell,flake,devenv,devenv.local,replit}.nix **/.idx/dev.nix", Format: nixCode, Default: command,
	})
)

var (
	nixDescription = clue.Pattern(`(?m)(^|\{)[ \t]*description\s*=\s*"[^"$\\\n]*"\s*;`)
	nixImport      = clue.Pattern(`(?:\b(import|callPackage)\s+|[\s(\[=])(\.\.?/[\w./+-]+)`)
	nixHook        = clue.Pattern(`(?s)\b(?:shellHook|enterShell|enterTest|exec)\s*=\s*(?:''(.*?)''\s*[;+]|"((?:[^"\\]|\\.)*)")`)
)

// nixCode is Nix without the description that opens a flake.
var nixCode = tree.NewFormat("Nix", func(text string) (*tree.Node, error) {
	nix := tree.Language("nix")
	whole, err := nix.Parse("", []byte(text))
	at := nixDescription().FindStringSubmatchIndex(text)
	if err != nil || at == nil {
		return whole, err
	}
	// Anywhere else it could be within a string, or a value that code reads.
	before, err := nix.Parse("", []byte(text[:at[3]]))
	if err != nil || before.Text != "{" {
		return whole, err
	}
	return nix.Parse("", []byte(text[:at[3]]+strings.Repeat("\n", strings.Count(text[at[3]:at[1]], "\n"))+text[at[1]:]))
})

func nixMentions(text string, as *surface.Surface) []surface.Mention {
	var mentions []surface.Mention
	for _, match := range nixImport().FindAllStringSubmatch(text, -1) {
		if name := match[2]; strings.HasSuffix(name, ".nix") {
			mentions = append(mentions, surface.Mention{Role: loads, Text: besideSelf + name, As: as})
		} else if match[1] != "" {
			mentions = append(mentions, surface.Mention{Role: loads, Text: besideSelf + name + "/default.nix", As: as})
		}
	}
	for _, match := range nixHook().FindAllStringSubmatch(text, -1) {
		mentions = append(mentions, surface.Mention{Role: command, Text: nixSplice().ReplaceAllString(match[1]+match[2], "$1")})
	}
	return mentions
}

// nixSplice matches a path or a package's folder within a string, leaving what a shell would see of it.
var nixSplice = clue.Pattern(`\$\{(?:toString )?(\.[^}]*)\}|\$\{[\w.-]+\}/bin/|''`)
