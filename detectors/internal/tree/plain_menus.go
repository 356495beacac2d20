package tree

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var runsText = clue.Pattern(`^(?:exec\w*|spawn\w*|fork|eval|Function|\$|fetch|createRequire|"(?:node:)?(?:child_process|fs|fs/promises|vm)")$`)

// withoutMenuEntries drops the entries of VitePress's menus wherever they stand, since a large site builds its menus in
// functions, or wraps its config in several. It keeps them in a file that reads an entry, or could run or open what one says.
func withoutMenuEntries(ts tokens) tokens {
	for i, t := range ts {
		loads := (t.text == "import" || t.text == "require") && ts.text(i+1) == "("
		reads := clue.Among(t.text, "text link") && (ts.text(i+1) != ":" || ts.text(i-1) == ".") ||
			clue.Among(t.text, `"text" "link"`) && ts.text(i+1) == "]"
		if reads || runsText().MatchString(t.text) || loads && (!strings.HasPrefix(ts.text(i+2), `"`) || ts.text(i+3) != ")") {
			return ts
		}
	}
	var kept tokens
	c := &config{tokens: ts}
	for i := 0; i < len(ts); i++ {
		end := ts.after(i)
		isElement := ts.text(ts[i].within) == "[" && clue.Among(ts.text(i-1), "[ ,") && clue.Among(ts.text(end), ", ]")
		if c.kept = c.kept[:0]; !isElement || ts[i].text != "{" || ts.text(i+1) != "text" || !c.value(i, end, navigation) {
			kept = append(kept, ts[i])
			continue
		}
		// One comma goes with it.
		if i = end - 1; ts.text(end) == "," {
			i++
		} else if kept[len(kept)-1].text == "," {
			kept = kept[:len(kept)-1]
		}
	}
	if kept, ok := kept.linked(); ok {
		return kept
	}
	return ts
}
