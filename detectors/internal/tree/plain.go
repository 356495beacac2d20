package tree

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A section says how much is plain below a key.
type section uint8

const (
	settings    section = iota // numbers, switches, levels, colours, lengths and versions
	ruleTable                  // keys are the names of rules
	ruleOptions                // single words too
	labels                     // any key, and any text that is no command or address
	siteTheme                  // only what is navigation
	navigation                 // the labels and targets of links
)

// configTools has the tools whose config may be JavaScript, each with the keys under which all is labels.
// Those count at the top and within groups. Elsewhere the project may choose the keys, as in Rollup's globals.
var configTools = []struct{ names, labels, groups string }{
	{"eslint xo oxlint stylelint commitlint markdownlint textlint", "files ignores ignorePatterns ignoreFiles globals env name ecmaVersion sourceType", "overrides languageOptions parserOptions"},
	{"prettier", "files trailingComma arrowParens endOfLine quoteProps proseWrap objectWrap htmlWhitespaceSensitivity importOrder", "overrides options"},
	{"tailwind uno unocss", "theme content safelist darkMode prefix", ""},
	{"vite vitest webpack rspack rsbuild", "target logLevel", "build esbuild oxc ssr output optimizeDeps esbuildOptions"},
	{"rollup rolldown tsdown tsup", "target logLevel format platform", "output outputOptions inputOptions"},
	{"vitepress docusaurus astro", "title description tagline lang label text", anyGroup},
	{"postcss babel next nuxt svelte vue remix metro jest playwright cypress mocha karma", "", ""},
}

// anyGroup is for a site, whose labels stand under the names of its languages.
const anyGroup = "*"

var (
	configName = clue.Pattern(`(?:^|/)(?:(\w+)(?:\.[\w-]+)?\.conf(?:ig)?(?:\.[\w-]+)?|\.(\w+)rc|\.(vitepress)/config)\.[cm]?[jt]s$`)
	// Nothing is plain under a key that may name code, since there even a key or a switch may load some.
	namesCode = clue.Pattern(`(?i)plugin|preset|parser$|loader|require|import|extend|extension|addon|module|resolve|alias|transform|processor|formatter|` +
		`reporter|syntax|exec|eval|command|cmd|script|shell|hook|setup|config|path|entry|inject|integration|adapter|provider|proto|^use$|args|argv|bin$`)
	grantsMore = clue.Pattern(`(?i)enable|disable|allow|unsafe|danger|secur|sandbox|trust|host|url|proxy|cors|origin|install|download|publish|deploy|upload|` +
		`run|env|secret|token|inspect|devtools|remote|^(open|fs|root|api|define|https|ssl)$`)
	plainWord    = clue.Pattern(`^(?:true|false|null|True|False|None|\d[\d_]*(?:\.\d+)?)$`)
	plainSetting = clue.Pattern(`^(?:off|warn|warning|error|always|never|#[[:xdigit:]]{3,8}|(?:rgb|hsl|oklch)a?\([\d\s.,%/]+\)|` +
		`-?\d*\.?\d+(?:px|r?em|%|vh|vw|ms|s)|v?\d+\.\d+(?:\.\d+)?)$`)
	singleWord  = clue.Pattern(`^[\w^-]*$`)
	mayAct      = clue.Pattern(`browserslist|//|\.\./|[\\$;|&<>\x60]`)
	definesIt   = clue.Pattern(`^(?:define\w*Config|defineProject|(?:tseslint|ts|typescriptEslint)\.config|antfu|withNuxt)$`)
	docsFolder  = clue.Pattern(`(?:^|/)(?:docs?|documentation|sphinx|source)/`)
	linkTarget  = clue.Pattern(`^"(?:https://)?[\w/#.?=@%-]*"$`)
	packageName = clue.Pattern(`^"(?:@[\w-]+/)?\w[\w.-]*(?:/[\w-]+)*"$`)
	wrapperName = clue.Pattern(`^with[A-Z]\w*$`)
	anyWord     = clue.Pattern(`\w+`)
)

// withoutPlainValues drops from config that is written as code what its tool only reads as data.
func withoutPlainValues(file string, ts tokens) tokens {
	switch name := path.Base(file); {
	case strings.HasSuffix(name, ".gradle") || strings.HasSuffix(name, ".gradle.kts"):
		if ts, ok := withoutDependencies(ts).linked(); ok {
			return masked(ts, gradleMask(ts))
		}
	case versionLists[name]:
		return masked(ts, constantMask)
	case name == "gemfile" || strings.HasSuffix(name, ".gemspec"):
		return masked(masked(ts, gemMask), ownVersionMask(ts))
	case name == "setup.py":
		if ts, ok := withoutClassifiers(ts).linked(); ok {
			return masked(masked(ts, requirementMask), ownVersionMask(ts))
		}
	case name == "noxfile.py":
		return masked(ts, installMask)
	case name == "conf.py" && docsFolder().MatchString(file):
		return newConfig(ts, "project copyright author version release language html_title html_short_title html_logo html_favicon exclude_patterns", anyGroup).sphinx()
	}
	if match := configName().FindStringSubmatch(file); match != nil {
		if match[3] == "vitepress" {
			ts = withoutMenuEntries(ts)
		}
		for _, tool := range configTools {
			if slices.Contains(strings.Fields(tool.names), match[1]+match[2]+match[3]) {
				return newConfig(ts, tool.labels, tool.groups).javaScript()
			}
		}
	}
	return ts
}

// A config copies tokens, less the plain values. It recurses no deeper than brackets nest.
type config struct {
	tokens
	kept           tokens
	labels, groups map[string]bool
	// uses counts each name, in strings too.
	uses map[string]int
	// own has the names that the file defines.
	own map[string]bool
	// packaged has the names that come from a package, and that are used once.
	packaged map[string]bool
}

var (
	declarations = setOf("const let var function")
	menus        = setOf("nav sidebar navbar footer")
	menuParts    = setOf("items links collapsed")
	linkLabels   = setOf("text label title position")
	linkKeys     = setOf("link to from href")
)

func newConfig(ts tokens, labels, groups string) *config {
	c := &config{tokens: ts, labels: setOf(labels), groups: setOf(groups), uses: map[string]int{}, own: map[string]bool{}}
	for i, t := range ts {
		if t.kind == stringToken && t.text[0] != '"' {
			for _, word := range anyWord().FindAllString(t.text, -1) {
				c.uses[word]++
			}
		} else if t.text != "config" || ts.text(i-1) != "." {
			c.uses[t.text]++
		}
		if declarations[ts.text(i-1)] {
			c.own[t.text] = true
		}
	}
	return c
}

func (c *config) keep(from, to int) {
	c.kept = append(c.kept, c.tokens[from:min(to, len(c.tokens))]...)
}

// javaScript treats as data only what is exported, and only if the file cannot read it back.
func (c *config) javaScript() tokens {
	if c.uses["this"]+c.uses["eval"] > 0 || c.uses["exports"] > 1 {
		return c.tokens
	}
	c.findPackaged()
	exported := ""
	for from, to := range c.parts(0, len(c.tokens), ";") {
		if start := c.exportStart(from); start == to-1 && c.uses[c.text(start)] == 2 {
			exported = c.text(start)
		} else if start == to-4 && c.isDefinition(start, start+1) && c.text(start+3) == ")" && c.uses[c.text(start+2)] == 2 {
			exported = c.text(start + 2)
		}
	}
	for from, to := range c.parts(0, len(c.tokens), ";") {
		start := min(c.exportStart(from), to)
		if declarations[c.text(from)] && c.text(from+1) == exported && !strings.Contains(exported, "$") {
			start = min(c.find(from, to, "=")+1, to)
		}
		c.keep(from, start)
		c.root(start, to)
		c.keep(to, to+1)
	}
	return c.kept
}

// parts yields where each stretch between separators starts and ends.
func (ts tokens) parts(from, end int, separator string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := from; start < end; {
			stop := ts.find(start, end, separator)
			if !yield(start, stop) {
				return
			}
			start = stop + 1
		}
	}
}

// findPackaged reads imports, and constants that are a package or the result of calling one.
func (c *config) findPackaged() {
	c.packaged = map[string]bool{}
	for from, to := range c.parts(0, len(c.tokens), ";") {
		end := from
		if c.text(from) == "import" && c.text(to-2) == "from" && packageName().MatchString(c.text(to-1)) {
			end = to - 2
		} else if is := c.after(from + 1); c.text(from) == "const" && c.text(is) == "=" && c.text(is+2) == "(" && c.find(from+2, is, "=") == is {
			rest := c.after(is + 2)
			isRequired := c.text(is+1) == "require" && !c.own["require"] && rest == is+5 && packageName().MatchString(c.text(is+3))
			if (isRequired || c.packaged[c.text(is+1)]) && (rest == to || c.text(rest) == "(" && c.after(rest) == to) {
				end = is
			}
		}
		for i := from + 1; i < end; i++ {
			c.packaged[c.text(i)] = c.isWord(i) && c.uses[c.text(i)] == 2
		}
	}
}

// exportStart returns where the value of an export starts, or the end of the file for another statement.
func (c *config) exportStart(from int) int {
	switch {
	case c.text(from) == "export" && c.text(from+1) == "default":
		return from + 2
	case c.text(from) == "module" && c.text(from+1) == "." && c.text(from+2) == "exports" && c.text(from+3) == "=":
		return from + 4
	}
	return len(c.tokens)
}

// isDefinition reports whether the tokens name a tool's function that only gives a config its type, or a package's wrapper of one.
func (c *config) isDefinition(from, open int) bool {
	if open == from+1 && c.text(open) == "(" && c.packaged[c.text(from)] && wrapperName().MatchString(c.text(from)) {
		return !c.has(open, ",")
	}
	return c.text(open) == "(" && !c.own[c.text(from)] &&
		(open == from+1 && definesIt().MatchString(c.text(from)) || open == from+3 && definesIt().MatchString(c.text(from)+c.text(from+1)+c.text(from+2)))
}

// root copies an exported value: data, a definition of it, or an arrow that returns it.
func (c *config) root(from, to int) {
	arrow := c.find(from, to, "=>")
	if arrow < to && arrow == c.after(from) {
		c.keep(from, arrow+1)
		if from = arrow + 1; c.text(from) == "{" && c.after(from) == to {
			// A function's body, of which only a last return is sure to be the value.
			value := min(c.find(from+1, to-1, "return")+1, to-1)
			c.keep(from, value)
			c.value(value, to-1, settings)
			c.keep(to-1, to)
			return
		}
	}
	open := c.find(from, to, "(")
	if open < to && c.after(open) == to && (open == from || c.isDefinition(from, open)) {
		c.keep(from, open+1)
		c.each(open, func(from, to int) bool {
			c.root(from, to)
			return false
		})
		return
	}
	c.value(from, to, settings)
}

// sphinx drops the assignments at the top level that are plain, and that nothing in the file reads.
func (c *config) sphinx() tokens {
	if c.uses["globals"]+c.uses["locals"]+c.uses["vars"]+c.uses["eval"]+c.uses["exec"]+c.uses["getattr"] > 0 {
		return c.tokens
	}
	for i, t := range c.tokens {
		// In "release = version" one label only stands for another.
		if t.text == topLevel && c.labels[c.text(i+1)] && c.uses[c.text(i+1)] == 1 && c.text(i+2) == "=" && c.labels[c.text(i+3)] &&
			(c.text(i+4) == topLevel || c.text(i+4) == "") {
			c.uses[c.text(i+3)]--
		}
	}
	var to int
	for from := 0; from < len(c.tokens); from = to {
		to = c.find(from+1, len(c.tokens), topLevel)
		start, name := len(c.kept), c.text(from+1)
		if c.text(from+2) != "=" || c.uses[name] > 1 || name != strings.ToLower(name) || name[0] == '_' {
			c.keep(from, to)
		} else if c.keep(from, from+3); c.setting(name, from+3, to, settings) {
			c.kept = c.kept[:start]
		}
	}
	return c.kept
}

// each copies the rest of some brackets, less the elements that element reports as plain.
func (c *config) each(open int, element func(from, to int) bool) {
	end := c.tokens[open].partner
	for from, to := range c.parts(open+1, end, ",") {
		if start := len(c.kept); element(from, to) {
			c.kept = c.kept[:start]
		} else {
			c.kept = append(c.kept, mark(","))
		}
	}
	c.keep(end, end+1)
}

// value copies a value less its plain parts, and reports whether all of it is plain.
func (c *config) value(from, to int, in section) bool {
	end := c.after(from)
	// A type may follow.
	isTyped := end+2 == to && (c.text(end) == "satisfies" || c.text(end) == "as")
	if from == to || end != to && !isTyped || c.text(from) != "{" && c.text(from) != "[" {
		c.keep(from, to)
		return c.isScalar(from, to, in)
	}
	c.keep(from, from+1)
	isPlain := true
	c.each(from, func(start, stop int) bool {
		if c.text(from) == "{" {
			plain := c.entry(start, stop, in)
			isPlain = isPlain && plain
			return plain
		}
		plain := c.value(start, stop, in)
		isPlain = isPlain && plain
		// Beside what is not plain, a scalar may be an argument.
		return plain && (in != settings || c.text(start) == "{")
	})
	c.keep(end, to)
	return isPlain
}

func (c *config) entry(from, to int, in section) bool {
	if to < from+3 || c.text(from+1) != ":" || !c.isWord(from) && c.text(from)[0] != '"' || strings.Contains(c.text(from), `\`) {
		c.keep(from, to)
		return false
	}
	c.keep(from, from+2)
	return c.setting(strings.Trim(c.text(from), `"`), from+2, to, in)
}

// setting is value for what stands under a key.
func (c *config) setting(key string, from, to int, in section) bool {
	switch {
	case in == labels || in == settings && c.labels[key]:
		in = labels
	case in == settings && key == "themeConfig":
		in = siteTheme
	case in == siteTheme && menus[key], in == navigation && (menuParts[key] || strings.HasPrefix(key, "/")):
		in = navigation
	case in == navigation && linkLabels[key]:
		in = labels
	case in == siteTheme || in == navigation:
		c.keep(from, to)
		return in == navigation && linkKeys[key] && to == from+1 && linkTarget().MatchString(c.text(from))
	case in == ruleTable:
		in = ruleOptions
	case in == settings && key == "rules" && c.text(from) == "{":
		in = ruleTable
	case in == ruleOptions && strings.HasSuffix(key, "IgnorePattern"):
	case namesCode().MatchString(key) || in == settings && grantsMore().MatchString(key):
		c.keep(from, to)
		return false
	case !c.groups[key] && !c.groups[anyGroup]:
		defer func(outer map[string]bool) { c.labels = outer }(c.labels)
		c.labels = nil
	}
	return c.value(from, to, in)
}

func (c *config) isScalar(from, to int, in section) bool {
	if c.text(from) == "-" {
		from++
	}
	if to != from+1 {
		return false
	}
	text, isQuoted := strings.CutPrefix(c.text(from), `"`)
	switch text = strings.TrimSuffix(text, `"`); {
	case !isQuoted:
		return plainWord().MatchString(c.text(from))
	case in == labels:
		return !mayAct().MatchString(text)
	}
	return plainSetting().MatchString(text) || in == ruleOptions && singleWord().MatchString(text)
}
