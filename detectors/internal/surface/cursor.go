package surface

import "github.com/holdgate/holdgate/detectors/internal/glob"

// A cursor is the part of a key's pattern that is left to match.
type cursor struct {
	key  *Key
	rest glob.Pattern
}

// cursors returns the patterns of all keys, as they stand at the top of a file.
func (s *Surface) cursors() []cursor {
	s.compile.Do(func() {
		for _, key := range s.Keys {
			if key.As == SameKind {
				key.As = s
			}
			for _, pattern := range glob.Compile(key.Match) {
				s.start = append(s.start, cursor{&key, pattern})
			}
		}
	})
	return s.start
}

// advance moves cursors past one lower-case key, keeping their order.
func advance(cursors []cursor, name string) []cursor {
	var next []cursor
	for _, c := range cursors {
		rest := c.rest
		if len(rest) > 0 && rest[0] == "**" {
			next = append(next, c)
			if rest = rest[1:]; len(rest) == 0 {
				next = append(next, cursor{c.key, nil})
			}
		}
		if len(rest) > 0 && glob.Name(rest[0], name) {
			next = append(next, cursor{c.key, rest[1:]})
		}
	}
	return next
}
