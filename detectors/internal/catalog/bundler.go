package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var rubyManifestRule = rule{
	ID: "ruby/manifest", Tool: "Bundler and CocoaPods", When: surface.Install,
	Doc: "A Gemfile, gemspec or Podfile is a Ruby program that runs on install, so any change to a statement holds, sources " +
		"and git dependencies included. Lines that only name a registry's package and its version, a group of such lines, " +
		"and literal metadata do not.",
}

var rubyManifest = tree.NewFormat("Ruby", parseRubyManifest)

var bundlerSurfaces = []*surface.Surface{
	{
		Rule: rubyManifestRule, Paths: "**/{gemfile,gems.rb,*.gemfile,*.gemspec,podfile}", Format: rubyManifest, Default: command,
		Origins: gemSourceOrigins, Mentions: gemExtensions,
	},
	{
		Rule: packageRegistryRule, Paths: "**/.bundle/config", Format: tree.YAML, Default: controls,
		Keys: []key{{Match: "BUNDLE_{PATH,JOBS,RETRY,TIMEOUT,WITH,WITHOUT,FROZEN,DEPLOYMENT,CLEAN,CACHE_ALL*,FORCE_RUBY_PLATFORM,DISABLE_SHARED_GEMS}", Role: harmless}},
	},
	{
		Rule: packageRegistryRule, Paths: "**/.gemrc", Format: tree.YAML, Origins: registryOrigins,
		Keys: []key{{Match: "*{sources,proxy,ssl}*", Role: controls}, {Match: "*", Role: controls, If: namesURL}},
	},
}

const (
	rubyText    = `(?:"[^"\\#\n]*"|'[^'\\#\n]*')(?:\.freeze)?`
	rubyAtom    = `(?:` + rubyText + `|:\w+|true|false|nil)`
	rubyLiteral = `(?:` + rubyAtom + `|\[\s*(?:` + rubyAtom + `\s*,?\s*)*\]|%[wi]\[[\w\s/.-]*\]|%[wi]\([\w\s/.-]*\))`
	rubyOptions = `(?:require|groups?|platforms?|optional|force_ruby_platform|configurations?|modular_headers|subspecs)`
	// rubyArguments are literals, and options that leave the source alone.
	rubyArguments = `[ (]\s*` + rubyLiteral + `(?:\s*,\s*(?:` + rubyOptions + `:\s*|:` + rubyOptions + `\s*=>\s*)?` + rubyLiteral + `)*\s*\)?`
	rubyMetadata  = `\w+\.(?:name|version|summary|description|homepage|licenses?|authors?|email|date|required_ruby(?:gems)?_version|metadata\[` + rubyText + `\])`
)

var (
	rubyPlainLine = clue.Pattern(`^\s*(?:(?:gem|pod|ruby|platform|\w+\.add_(?:runtime_|development_)?dependency)` + rubyArguments +
		`|` + rubyMetadata + `\s*=\s*` + rubyLiteral + `)\s*(#.*)?$`)
	rubyGroupLine = clue.Pattern(`^\s*(?:group|platforms?)` + rubyArguments + `\s+do\s*$`)
)

// parseRubyManifest blanks the lines that only declare, and reads the rest as Ruby.
func parseRubyManifest(text string) (*tree.Node, error) {
	lines := strings.Split(text, "\n")
	group := -1 // the line that opens a group with nothing else in it so far
	for i, line := range lines {
		switch plain, statement := rubyPlainLine().FindStringSubmatch(line), strings.TrimSpace(line); {
		case plain != nil:
			lines[i] = plain[1]
		case rubyGroupLine().MatchString(line):
			group = i
		case statement == "end" && group >= 0:
			lines[group], lines[i], group = "", "", -1
		case statement != "" && statement[0] != '#':
			group = -1
		}
	}
	code, err := tree.Language("rb").Parse("", []byte(strings.Join(lines, "\n")))
	if err != nil {
		return nil, err
	}
	// Code that is compared verbatim must not count the lines that were blanked.
	code.Text = strings.Join(strings.FieldsFunc(code.Text, func(r rune) bool { return r == '\n' }), "\n")
	return code, nil
}

func gemSourceOrigins(root *surface.Item) []string {
	var origins []string
	for _, statement := range root.Node.Kids {
		if words := strings.FieldsFunc(statement.Text, func(r rune) bool { return strings.ContainsRune(` ('")`, r) }); len(words) > 1 && words[0] == "source" {
			origins = append(origins, lockfile.Origin(words[1]))
		}
	}
	return origins
}
