package tree

import "strings"

// A Syntax is as much of a language as it takes to tell comments and layout from code.
type Syntax struct {
	tags        []string // extensions and interpreters
	lineComment string
	// otherComment is a second kind of line comment.
	otherComment string
	blockOpen    string
	blockClose   string
	quotes       []quote // longer openers first
	// directives are texts that make a comment count: the toolchain obeys it, or it ends early.
	directives []string
	// doubts open constructs that we do not lex. A file that has one is compared verbatim.
	doubts []string
	// regexps is set where a slash may open a literal.
	regexps bool
	// indents is set where indentation is structure.
	indents bool
	// commands is set where a line is a command, so that spacing counts and a comment needs a blank before it.
	commands bool
	// anyQuote is set where 'a' and "a" are one string.
	anyQuote bool
}

type quote struct {
	open, close string
	escape      byte
	// embed opens code within the string, up to its closing bracket.
	embed     string
	multiline bool
}

var (
	doubleQuote  = quote{open: `"`, close: `"`, escape: '\\'}
	singleQuote  = quote{open: `'`, close: `'`, escape: '\\'}
	longDouble   = quote{open: `"`, close: `"`, escape: '\\', multiline: true}
	longSingle   = quote{open: `'`, close: `'`, escape: '\\', multiline: true}
	tripleQuote  = quote{open: `'''`, close: `'''`, escape: '\\', multiline: true}
	tripleDouble = quote{open: `"""`, close: `"""`, escape: '\\', multiline: true}
	backQuote    = quote{open: "`", close: "`", escape: '\\', multiline: true}
	commonQuotes = []quote{tripleDouble, tripleQuote, {open: `@"`, close: `"`, escape: '\\', multiline: true}, doubleQuote, singleQuote, backQuote}
)

// The languages that other packages name.
var (
	JavaScript = &Syntax{
		tags:        strings.Fields("js mjs cjs ts mts cts node deno bun tsx zx ts-node json5"),
		lineComment: "//", blockOpen: "/*", blockClose: "*/", regexps: true, anyQuote: true,
		quotes:     []quote{doubleQuote, singleQuote, {open: "`", close: "`", escape: '\\', embed: "${", multiline: true}},
		directives: []string{"\u2028", "\u2029", "@jsx"},
		doubts:     []string{"<!--", "-->", "</"},
	}
	Python = &Syntax{
		tags:        strings.Fields("py pyi python uv gyp gypi star bzl"),
		lineComment: "#", indents: true, anyQuote: true,
		quotes:     []quote{tripleDouble, tripleQuote, doubleQuote, singleQuote},
		directives: []string{"coding:", "coding="},
		doubts:     []string{"# /// script"},
	}
	Ruby = &Syntax{
		tags:        strings.Fields("rb ruby rake gemspec podspec"),
		lineComment: "#", blockOpen: "=begin", blockClose: "\n=end", regexps: true, commands: true,
		quotes:     []quote{{open: `"`, close: `"`, escape: '\\', embed: "#{", multiline: true}, longSingle, backQuote},
		directives: []string{"coding:", "#{"},
		doubts:     []string{"<<~", "<<-", "<<'", `<<"`, "<<E", "`", "%q", "%Q", "%x", "%r", "=begin"},
	}
	PowerShell = &Syntax{
		tags:        strings.Fields("ps1 psm1 pwsh powershell"),
		lineComment: "#", blockOpen: "<#", blockClose: "#>", commands: true,
		quotes: []quote{
			{open: `@"`, close: "\n\"@", multiline: true}, {open: `@'`, close: "\n'@", multiline: true},
			{open: `"`, close: `"`, escape: '`', embed: "$(", multiline: true}, {open: `'`, close: `'`, multiline: true},
		},
		directives: []string{"#requires"},
		doubts:     []string{"“", "”", "„", "‘", "’", "‚", "‛", "--%"},
	}
)

// These are too rough to say what a script means, and serve only for Passages.
var (
	CMake       = &Syntax{lineComment: "#", blockOpen: "#[[", blockClose: "]]", quotes: []quote{doubleQuote, singleQuote}}
	CFamily     = &Syntax{lineComment: "//", blockOpen: "/*", blockClose: "*/", quotes: commonQuotes}
	AnyLanguage = &Syntax{lineComment: "#", otherComment: "// ", quotes: commonQuotes}
)

var languages = []*Syntax{
	JavaScript, Python, Ruby, PowerShell,
	{
		tags:        strings.Fields("groovy gradle kts kt java"),
		lineComment: "//", blockOpen: "/*", blockClose: "*/", regexps: true,
		quotes: []quote{
			{open: `"""`, close: `"""`, escape: '\\', embed: "${", multiline: true}, tripleQuote,
			{open: `"`, close: `"`, escape: '\\', embed: "${"}, singleQuote,
		},
		directives: []string{`\u`, "//DEPS"},
		doubts:     []string{"$/"},
	},
	{
		tags:        strings.Fields("go"),
		lineComment: "//", blockOpen: "/*", blockClose: "*/",
		quotes:     []quote{doubleQuote, singleQuote, {open: "`", close: "`", multiline: true}},
		directives: []string{"//go:", "+build"},
		doubts:     []string{`"C"`},
	},
	{
		tags:        strings.Fields("rs"),
		lineComment: "//", blockOpen: "/*", blockClose: "*/",
		quotes: []quote{
			{open: `r#"`, close: `"#`, multiline: true}, {open: `r"`, close: `"`, multiline: true},
			{open: `'"`, close: `'`}, {open: `'\"`, close: `'`}, longDouble,
		},
		doubts: []string{`r##`, "```cargo"},
	},
	{
		tags:        strings.Fields("lua"),
		lineComment: "--", blockOpen: "--[[", blockClose: "]]", anyQuote: true,
		quotes: []quote{doubleQuote, singleQuote, {open: "[[", close: "]]", multiline: true}},
		doubts: []string{"[="},
	},
	{tags: strings.Fields("fish"), lineComment: "#", commands: true, quotes: []quote{longDouble, longSingle}},
	{
		tags:        strings.Fields("nix"),
		lineComment: "#", blockOpen: "/*", blockClose: "*/",
		quotes: []quote{
			{open: `''`, close: `''`, embed: "${", multiline: true},
			{open: `"`, close: `"`, escape: '\\', embed: "${", multiline: true},
		},
		doubts: []string{"'''", "''$", `''\`},
	},
	{tags: strings.Fields("el"), lineComment: ";", quotes: []quote{longDouble}, directives: []string{"-*-", "eval:"}, doubts: []string{`?"`, `?\`, "?;"}},
}
