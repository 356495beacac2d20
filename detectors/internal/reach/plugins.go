package reach

import (
	"iter"
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// followPlugins follows the modules that a config names as strings, for its tool to import.
func (w *walker) followPlugins(from trail, file string) {
	language := imports.OfFile(file)
	if clue.Among(path.Base(file), jsonConfigs) {
		language = imports.JavaScript
	}
	if isPattern(file) || language != imports.JavaScript && !strings.HasSuffix("/"+file, "/conf.py") {
		return
	}
	entry := w.tree.Resolve(file).Entry
	if !entry.IsFile() {
		return
	}
	w.once(from, visit{path: file, part: "plugins"}, file, func(from trail) {
		from.file = file
		folder, text := absolute(files.Dir(file)), w.text(file, entry)
		im := w.namedImporter(from, language, files.Dir(file), folder)
		switch {
		case !w.spend(len(text) / bytesPerStep):
		case language == imports.JavaScript:
			im.scriptPlugins(text)
			if strings.Contains(text, "@tailwindcss/") {
				w.projectStyles(from, w.manifestFolder(files.Dir(file), "package.json"))
			}
		default:
			im.sphinxExtensions(text)
		}
	})
}

var (
	pythonComment = clue.Pattern(`#.*`)
	extensionList = clue.Pattern(`\b(?:extensions\s*(?::[^=\n]*)?(?:\+?=|\.append|\.extend|\.insert)|setup_extension)\s*[\[(]([^\])]*)`)
	quotedModule  = clue.Pattern(`["'](\w[\w.]*)["']`)
)

// sphinxExtensions imports what conf.py lists. Sphinx runs that file in its own folder, which is where its search paths start.
func (im *importer) sphinxExtensions(text string) {
	im.language.Read(im.tree.Budget, absolute(im.from.file), text, func(ref imports.Reference) {
		if ref.Kind == imports.SearchPath || ref.Kind == imports.Module {
			im.follow(ref)
		}
	})
	for _, list := range extensionList().FindAllStringSubmatch(pythonComment().ReplaceAllString(text, ""), -1) {
		for _, name := range quotedModule().FindAllStringSubmatch(list[1], -1) {
			if im.spend(1 + len(im.searched)) {
				im.pythonModule(name[1])
			}
		}
	}
}

// pluginKeys are the options whose strings name modules.
const pluginKeys = "plugins presets loader loaders use addons modules buildModules themes resolve"

// commandKey matches the options of bundlers and release tools whose strings are commands.
var commandKey = clue.Pattern(`^(?:onSuccess|\w+Cmd|(?:before|after):[\w:-]+)$`)

// configTokens yields the strings, words and punctuation of JavaScript, without operators and comments.
func configTokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		at := 0
		yieldCode := func(end int) bool {
			for at < end {
				start := at
				for at < end && clue.IsWordByte(text[at]) {
					at++
				}
				isToken := at > start || strings.IndexByte("[]{}(),:", text[at]) >= 0
				if at = max(at, start+1); isToken && !yield(text[start:at]) {
					return false
				}
			}
			return true
		}
		for passage := range tree.JavaScript.Passages(text) {
			if !yieldCode(passage.Start) || !passage.IsComment && !yield(text[passage.Start-1:passage.End+1]) {
				return
			}
			at = passage.End
		}
		yieldCode(len(text))
	}
}

// scriptPlugins imports the relative paths that stand as a plugin or a loader, and not those among its options. It follows commands too.
func (im *importer) scriptPlugins(text string) {
	// A level is an open bracket. Its items name modules or not, and so does the value that is being read, which may be commands instead.
	type level struct{ items, value, runs, listsCommands bool }
	levels, last, word := []level{{}}, "", ""
	for token := range configTokens(text) {
		top := &levels[len(levels)-1]
		switch token[0] {
		case ':':
			key := strings.Trim(last, `"'`)
			top.value, top.runs = clue.Among(key, pluginKeys), commandKey().MatchString(key)
		case ',':
			top.value, top.runs = top.items, top.listsCommands
		case '[', '{', '(':
			names := top.value && (token == "[" || token == "{" && last == ":" || token == "(" && clue.Among(last, "resolve join"))
			runs := top.runs && token == "["
			levels = append(levels, level{names, names, runs, runs})
		case ']', '}', ')':
			levels, word = levels[:max(1, len(levels)-1)], ""
		case '"', '\'', '`':
			if top.runs {
				im.run(im.from, token[1:len(token)-1], command.POSIX, im.start)
			}
			name, _, _ := strings.Cut(strings.Trim(token, token[:1]), "?")
			isPath := strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") || word == "__dirname"
			if top.value && isPath && !strings.ContainsAny(name, "*$") && im.spend(1) {
				im.complete(im.folder, name)
			}
		default:
			word = token
		}
		last = token
	}
}
