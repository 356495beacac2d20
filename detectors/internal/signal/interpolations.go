package signal

import (
	"iter"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	formatStart = clue.Pattern(`(?i)fr?["']+$`)
	punctuation = clue.Pattern(`\W+`)
)

// interpolations yields the code of the outermost ${a} and #{a}, and with bare of {a}, that open in a part of a text. They may close after it.
func (r *reader) interpolations(text string, in span, bare bool) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at := in.start; at < in.end; at++ {
			if text[at] != '{' || !bare && (at == 0 || text[at-1] != '$' && text[at-1] != '#') {
				continue
			}
			end, depth := at+1, 1
			for ; depth > 0 && end < len(text); end++ {
				switch text[end] {
				case '{':
					depth++
				case '}':
					depth--
				}
			}
			if !r.meter.Skim(end-at) || depth == 0 && !yield(span{at + 1, end - 1}) {
				return
			} else if depth == 0 {
				at = end - 1
			}
		}
	}
}

// embeddedCode yields the code within strings that has strings of its own, which the views do not tell apart.
func (r *reader) embeddedCode() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		done := 0
		for _, l := range r.literals {
			start := int(l.start)
			isFormat := r.syntax == tree.Python && strings.Contains(r.text[start:l.end], "{") && formatStart().MatchString(r.text[max(0, start-len(`fr"""`)):start])
			for s := range r.interpolations(r.text, span{max(start, done), int(l.end)}, isFormat) {
				if code := r.text[s.start:s.end]; strings.ContainsAny(code, "\"'`") && mayHaveSignal(code) {
					if done = s.end; !yield([]int{s.start, s.end}) {
						return
					}
				}
			}
		}
	}
}

// command reads one that code starts. What that code fills in may be no shell, and then hides the rest,
// so it is read again as a variable. A signal's id has the first spelling that shows it.
func (r *reader) command(text string) {
	had := len(r.found)
	if r.nested(text, (*finder).shell); len(r.found) > had || !mayHaveSignal(text) {
		return
	}
	var plain strings.Builder
	done := 0
	for s := range r.interpolations(text, span{0, len(text)}, r.syntax == tree.Python) {
		plain.WriteString(strings.TrimRight(text[done:s.start-1], "$#") + "${_" + punctuation().ReplaceAllString(text[s.start:s.end], "_"))
		done = s.end
	}
	if done > 0 {
		r.nested(plain.String()+text[done:], (*finder).shell)
	}
}
