// Package glob matches sequences of names, such as paths and key paths, against patterns.
//
// A pattern is segments joined by "/". In a segment "*" stands for any text, the segment "**"
// stands for any number of names, and "{a,b}" offers alternatives. Patterns are folded to lower
// case; callers fold the names.
package glob

import "strings"

// A Pattern is the segments of one alternative.
type Pattern []string

// Compile returns the alternatives of the patterns in list, which white space separates.
func Compile(list string) []Pattern {
	var alternatives []string
	for field := range strings.FieldsSeq(strings.ToLower(list)) {
		alternatives = appendAlternatives(alternatives, field)
	}
	patterns := make([]Pattern, len(alternatives))
	for i, alternative := range alternatives {
		patterns[i] = strings.Split(alternative, "/")
	}
	return patterns
}

func appendAlternatives(all []string, pattern string) []string {
	open := strings.IndexByte(pattern, '{')
	if open < 0 {
		return append(all, pattern)
	}
	const usualOptions = 16
	options := make([]string, 0, usualOptions)
	depth, start := 0, open+1
	for i := open; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '{':
			depth++
		case c == ',' && depth == 1:
			options, start = append(options, pattern[start:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}':
			for _, option := range append(options, pattern[start:i]) {
				all = appendAlternatives(all, pattern[:open]+option+pattern[i+1:])
			}
			return all
		}
	}
	return append(all, pattern)
}

// Match reports whether names is what the pattern describes. A final "**" needs at least one name.
func (p Pattern) Match(names []string) bool {
	if len(p) == 0 || len(names) == 0 {
		return len(p) == len(names)
	}
	if p[0] != "**" {
		return Name(p[0], names[0]) && p[1:].Match(names[1:])
	}
	if last := p[len(p)-1]; len(p) == 1 || last != "**" && !Name(last, names[len(names)-1]) {
		return len(p) == 1
	}
	for skip := range names {
		if p[1:].Match(names[skip:]) {
			return true
		}
	}
	return false
}

// Any reports whether one of the patterns matches.
func Any(patterns []Pattern, names []string) bool {
	for _, p := range patterns {
		if p.Match(names) {
			return true
		}
	}
	return false
}

// Name matches one name against one segment.
func Name(segment, name string) bool {
	// Most segments differ from most names at either end.
	if segment == "*" {
		return true
	}
	if segment == "" || name == "" {
		return strings.Trim(segment, "*") == name
	}
	if first, last := segment[0], segment[len(segment)-1]; first != '*' && first != name[0] || last != '*' && last != name[len(name)-1] {
		return false
	}
	prefix, rest, wild := strings.Cut(segment, "*")
	if !wild {
		return segment == name
	}
	name, ok := strings.CutPrefix(name, prefix)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}
