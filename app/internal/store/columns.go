package store

import (
	"database/sql"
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
