package catalog

import (
	"iter"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Requirements is a file that pip reads with -r or -c.
var Requirements = &surface.Surface{
	Rule: rule{
		ID: "python/requirements", Tool: "pip", When: surface.Install,
		Doc: "A requirements file can name another index, trust a host, or take a package from a URL. Each of these holds, " +
			"here and in the files that it includes. Names, pins, hashes and local folders do not.",
	},
	Paths:   "**/{*requirements*,constraints*}.{txt,in,pip} **/requirements/**/*.{txt,in,pip} **/requirements{,-dev}.lock",
	Format:  tree.NewFormat("requirements", parseRequirements),
	Origins: registryOrigins, Refine: describeRequirement,
	Keys: []key{
		{Match: "include", Role: loads, Set: true, As: surface.SameKind, Names: besideFile, Ignores: onlyFollowed},
		{Match: "dependency", Role: controls, Set: true, Narrows: isSourceRemoved},
		{Match: "--*", Role: controls},
	},
}

// pipOptions has the long name of each option that matters, and its letter.
var pipOptions = [][2]string{
	{"--requirement", "-r"}, {"--constraint", "-c"}, {"--editable", "-e"}, {"--index-url", "-i"}, {"--find-links", "-f"},
	{"--extra-index-url"}, {"--pypi-url"}, {"--trusted-host"}, {"--no-index"}, {"--config-settings", "-C"}, {"--global-option"}, {"--install-option"},
}

// pipOption returns the long name of the option that a word starts, and what follows within the
// word. pip takes any unambiguous start of a long name.
func pipOption(word string) (name, value string) {
	long, value, _ := strings.Cut(word, "=")
	for _, option := range pipOptions {
		if len(long) > len("--") && strings.HasPrefix(option[0], long) {
			return option[0], value
		}
		if option[1] != "" && strings.HasPrefix(word, option[1]) {
			return option[0], word[len(option[1]):]
		}
	}
	return "", ""
}

// parseRequirements returns a list for each option that matters, for the files included and for
// the dependencies that have an address.
func parseRequirements(text string) (*tree.Node, error) {
	root := &tree.Node{Kind: tree.Map, Line: 1}
	add := func(key, value string, line int) {
		if root.Get(key) == nil {
			root.Kids = append(root.Kids, &tree.Node{Kind: tree.List, Line: line, Key: key})
		}
		list := root.Get(key)
		list.Kids = append(list.Kids, &tree.Node{Kind: tree.String, Line: line, Text: value})
	}
	unquote := strings.NewReplacer(`"`, "", `'`, "", `\`, "")
	for number, line := range pipLines(text) {
		words := strings.Fields(unquote.Replace(line))
		var rest []string
		for i := 0; i < len(words); i++ {
			name, value := pipOption(words[i])
			if name != "" && value == "" && name != "--no-index" && i+1 < len(words) {
				i++
				value = words[i]
			}
			switch {
			case name == "" && strings.HasPrefix(words[i], "--hash"):
			case name == "" || name == "--editable":
				rest = append(rest, words[i])
			case (name == "--requirement" || name == "--constraint") && !namesPythonURL(value):
				add("include", value, number)
			default:
				add(name, value, number)
			}
		}
		if requirement := strings.Join(rest, " "); namesPythonURL(requirement) {
			add("dependency", requirement, number)
		}
	}
	return root, nil
}

// pipLines yields each line with its continuations and without its comment. A line ends
// wherever Python's splitlines ends one.
func pipLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		number, first := 0, 1
		for physical := range strings.SplitSeq(text+"\n", "\n") {
			number++
			for line := range strings.SplitSeq(strings.Map(breakAsPython, physical), "\n") {
				if strings.HasPrefix(strings.TrimSpace(line), "#") {
					line = ""
				}
				if joined.Len() == 0 {
					first = number
				}
				if strings.HasSuffix(line, `\`) {
					joined.WriteString(strings.Trim(line, `\`))
					continue
				}
				if line = joined.String() + line; strings.Contains(line, "#") {
					line = pipComment().ReplaceAllString(line, "")
				}
				if joined.Reset(); !yield(first, line) {
					return
				}
			}
		}
	}
}

func breakAsPython(r rune) rune {
	if strings.ContainsRune("\v\f\x1c\x1d\x1e\u0085\u2028\u2029", r) {
		return '\n'
	}
	return r
}

func describeRequirement(c *surface.Change) {
	if c.Item().Keys()[0] == "dependency" {
		describeSource(c)
		c.Action = "a " + c.Action
	}
}
