package app

import (
	"cmp"
	"encoding/json"

	"github.com/holdgate/holdgate/detectors"
)

// A List is the JSON of an array, or empty. Unlike a slice, it leaves the struct that has it comparable.
type List[T any] string

func listOf[T any](items []T) List[T] {
	if len(items) == 0 {
		return ""
	}
	text, _ := json.Marshal(items) // they are plain data
	return List[T](text)
}

func printableList(texts []string) List[string] {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = detectors.Printable(text)
	}
	return listOf(shown)
}

// Items returns what is listed.
func (l List[T]) Items() (items []T) {
	_ = json.Unmarshal([]byte(l), &items) // an empty one has none
	return items
}

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(l, "[]")), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (l *List[T]) UnmarshalJSON(text []byte) error {
	var items []T
	err := json.Unmarshal(text, &items)
	*l = listOf(items)
	return err
}
