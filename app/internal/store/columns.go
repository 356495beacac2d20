package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"strings"
	"time"
)

// words reads a column of ids that spaces separate.
type words []string

// Scan implements sql.Scanner.
func (w *words) Scan(column any) error {
	var text sql.NullString
	err := text.Scan(column)
	*w = strings.Fields(text.String)
	return err
}

// instant reads a column of Unix milliseconds. 0 and NULL stand for an unknown time, and give the zero one.
type instant time.Time

// Scan implements sql.Scanner.
func (i *instant) Scan(column any) error {
	var millis sql.NullInt64
	err := millis.Scan(column)
	if *i = (instant{}); millis.Int64 != 0 {
		*i = instant(time.UnixMilli(millis.Int64).UTC())
	}
	return err
}

// A jsonColumn reads and writes a value as JSON. An empty column or NULL leaves it as it is.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

// Scan implements sql.Scanner.
func (c jsonColumn[T]) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil || text.String == "" {
		return err
	}
	return json.Unmarshal([]byte(text.String), c.value)
}

// Value implements driver.Valuer.
func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}
