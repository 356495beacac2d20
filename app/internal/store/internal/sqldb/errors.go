package sqldb

import (
	"database/sql"
	"errors"
	"fmt"
)

// Wrap names the action that err interrupted, and keeps nil as nil.
func Wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", action, err)
}

// Optional takes a query that finds no row for one that has succeeded.
func Optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
