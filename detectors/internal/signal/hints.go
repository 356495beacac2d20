package signal

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// MayMatter reports whether an edit that adds and removes these lines can bring a signal.
func MayMatter(budget *limit.Budget, file File, added, removed string) bool {
	lang, runs := file.named()
	if !runs {
		// Only its first line can make it a script, and most source files are none.
		return strings.HasPrefix(added, "#!") || lang != nil && len(lang.find(budget, added)) > 0
	}
	// These begin and end the text that is not code.
	for _, mark := range []string{"<<", "/*", "*/", `"""`, "'''", "<#", "#>", "<!--", "-->", "=begin"} {
		if strings.Contains(added, mark) || strings.Contains(removed, mark) {
			return true
		}
	}
	return len(padding(added)) > 0 || mayHaveSignal(added) || mayJoinSignal().MatchString(added) || mayHaveSignal(removed)
}

// signalHints has a word of everything that a signal can start from.
var signalHints = sync.OnceValue(func() *clue.Hints {
	programs := slices.Collect(program.Names(program.Downloader | program.Sender | program.Decoder | program.Database))
	programs = slices.DeleteFunc(programs, func(name string) bool { return len(name) < 3 }) // shortHint has those.
	return clue.NewHints(append(programs, strings.Fields(destroyers+" "+startupHints+" "+codeHints)...)...)
})

// mayHaveSignal is a quick look that spares most texts from being parsed.
func mayHaveSignal(text string) bool {
	for at := range signalHints().All(text) {
		// A hint starts a word, or a part of one as in b64decode and readFile.
		if at == 0 || text[at] < 'a' || text[at-1] < 'a' || text[at-1] > 'z' {
			return true
		}
	}
	return shortHint.isIn(text)
}

var (
	shortHint = newSearch(`\b(?:nc|az|gh|oc|bq)\s|\\x[0-9a-fA-F]{2}|\\[0-7]{3}`)
	// mayJoinSignal matches a line that can complete a signal which other lines begin: it runs or
	// writes something, names a secret, or is an option of a continued command.
	mayJoinSignal = clue.Pattern(`(?im)\b(?:(?:ba|z|da|k)?sh|python[\d.]*|node|perl|ruby|php|source|env|printenv|tee|sudo)(?:[\s"';)]|$)|token|secret|passw|_key|[|>]|` +
		`(?:^|&&|;|\bRUN\b)[\s@]*(?:\.\s|["']?[./~$]|-{1,2}\w)`)
)
