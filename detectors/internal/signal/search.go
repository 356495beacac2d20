package signal

import (
	"iter"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Prices of searching code, against following a command.
const (
	skimmedPerStep = 16 // bytes that sieves pass over
	matchedPerStep = 2  // bytes that one expression reads
	stepsPerMatch  = 4
)

func (f *finder) spend(steps int) bool { return f.budget.Spend(limit.Steps, steps) }

// A search is an expression that is run over all of a program. Package regexp tries each of its many
// names at every byte, so a sieve first finds the stretches that have a match.
type search struct {
	clue.Search
	sieves *sync.Pool
}

func newSearch(expression string) search {
	compiled := sync.OnceValue(func() *syntax.Prog {
		// clue.Search panics for an expression that does not compile.
		parsed, _ := syntax.Parse(expression, syntax.Perl)
		prog, _ := syntax.Compile(parsed.Simplify())
		return prog
	})
	return search{clue.NewSearch(expression), &sync.Pool{New: func() any { return &sieve{prog: compiled(), states: map[string]*state{}} }}}
}

// isIn reports whether an expression that names only ASCII has a match.
func (s search) isIn(text string) bool {
	sv, _ := s.sieves.Get().(*sieve)
	defer s.sieves.Put(sv)
	for range sv.stretches(text) {
		return true
	}
	return false
}

// all yields the matches in code, until the meter or the budget runs out.
func (f *finder) all(s search, code string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		sv, _ := s.sieves.Get().(*sieve)
		defer s.sieves.Put(sv)
		for start, end := range sv.stretches(code) {
			if !f.spend((end - start) / matchedPerStep) {
				return
			}
			for match := range f.meter.All(s.Search, code[start:end]) {
				for i := range match {
					if match[i] >= 0 {
						match[i] += start
					}
				}
				if !f.spend(stepsPerMatch) || !yield(match) {
					return
				}
			}
		}
	}
}

// A sieve is an expression as a deterministic automaton, built as far as texts have needed it.
type sieve struct {
	prog   *syntax.Prog
	states map[string]*state
}

// A state is where the matches under way have got to, after some byte.
type state struct {
	threads []rune
	// last stands for that byte, as far as ^ and \b tell bytes apart. ended is set if a match ended before it.
	last  rune
	ended bool
	// next takes all that is not ASCII for one character.
	next [utf8.RuneSelf + 1]*state
}

// stretches yields the parts of a text that have all its matches. No match is under way at either end of one.
func (sv *sieve) stretches(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		at, start, found := sv.state(nil, '\n', false), 0, false
		for i := range len(text) {
			c := min(text[i], utf8.RuneSelf)
			if at.next[c] == nil {
				at.next[c] = sv.step(at, rune(c))
			}
			at = at.next[c]
			if found = found || at.ended; len(at.threads) == 0 {
				if found && !yield(start, i+1) {
					return
				}
				start, found = i+1, false
			}
		}
		if found || sv.step(at, -1).ended {
			yield(start, len(text))
		}
	}
}

// step moves each thread, and a new one, over a character.
func (sv *sieve) step(from *state, c rune) *state {
	var threads []rune
	ended, context, seen := false, syntax.EmptyOpContext(from.last, c), make([]bool, len(sv.prog.Inst))
	var follow func(pc int)
	follow = func(pc int) {
		if seen[pc] {
			return
		}
		seen[pc] = true
		switch inst := &sv.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			ended = true
		case syntax.InstAlt, syntax.InstAltMatch:
			follow(int(inst.Out))
			follow(int(inst.Arg))
		case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
			if inst.Op != syntax.InstEmptyWidth || inst.Arg&^uint32(context) == 0 {
				follow(int(inst.Out))
			}
		default:
			if inst.MatchRune(c) {
				threads = append(threads, rune(inst.Out)) //nolint:gosec // no expression is that long
			}
		}
	}
	follow(sv.prog.Start)
	for _, pc := range from.threads {
		follow(int(pc))
	}
	if syntax.IsWordChar(c) {
		c = 'a'
	} else if c != '\n' {
		c = ' '
	}
	slices.Sort(threads)
	return sv.state(slices.Compact(threads), c, ended)
}

func (sv *sieve) state(threads []rune, last rune, ended bool) *state {
	key := string(last) + string(threads)
	if ended {
		key = "." + key
	}
	if sv.states[key] == nil {
		sv.states[key] = &state{threads: threads, last: last, ended: ended}
	}
	return sv.states[key]
}
