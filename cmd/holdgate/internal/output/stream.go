package output

import (
	"fmt"
	"io"
	"os"
	"sync"
	"unicode"
)

// Stdout and Stderr are where every command prints.
var (
	Stdout = &Stream{to: os.Stdout}
	Stderr = &Stream{to: os.Stderr}
)

// A Stream keeps what is printed from being a command to a CI system that reads the log: "::" at the start of a
// line, and "##[" or "##vso[" anywhere. It writes their last character as a \u escape, which leaves JSON with
// the same value, however the text is split among writes.
type Stream struct {
	to    io.Writer
	mutex sync.Mutex
	// inLine is set past a line's leading white space, and afterColon just after a colon that ends that.
	inLine, afterColon bool
	// hashes counts the last run of "#", and inWord is set once letters have followed it.
	hashes int
	inWord bool
}

func (s *Stream) Write(text []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var safe []byte
	done := 0
	for i, c := range text {
		if s.inLine && !s.afterColon && s.hashes == 0 && c != '#' && c >= ' ' {
			continue
		}
		if s.completesCommand(c) {
			safe, done = fmt.Appendf(append(safe, text[done:i]...), `\u%04x`, c), i+1
		}
	}
	if done == 0 {
		return s.to.Write(text)
	}
	if _, err := s.to.Write(append(safe, text[done:]...)); err != nil {
		return 0, err
	}
	return len(text), nil
}

// completesCommand moves past one byte. Whatever is not visible ASCII may be white space to the reader.
func (s *Stream) completesCommand(c byte) bool {
	completes := c == ':' && s.afterColon || c == '[' && s.hashes >= 2
	isVisible := c > ' ' && c < unicode.MaxASCII
	s.afterColon = c == ':' && !s.inLine
	s.inLine = (s.inLine || isVisible) && c != '\n' && c != '\r'
	switch {
	case c == '#' && s.inWord:
		s.hashes, s.inWord = 1, false
	case c == '#':
		s.hashes++
	case isVisible && unicode.IsLetter(rune(c)):
		s.inWord = true
	default:
		s.hashes = 0
	}
	return completes
}
