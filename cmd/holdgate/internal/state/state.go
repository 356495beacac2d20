// Package state keeps what holdgate remembers on a person's machine. That is in their own folder, where no repository can supply it.
package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Dir returns the folder, which need not exist.
func Dir() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "holdgate"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the state folder: %w; set XDG_STATE_HOME", err)
	}
	return filepath.Join(home, ".local", "state", "holdgate"), nil
}

// A Kind of record is a folder of JSON files. Its name is stored data.
type Kind[T any] string

func pathOf(kind, key string) (string, error) {
	dir, err := Dir()
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(dir, kind, hex.EncodeToString(sum[:16])), err
}

// Load returns the zero T if there is no record, or no state folder.
func (k Kind[T]) Load(key string) (record T, _ error) {
	file, noFolder := pathOf(string(k), key)
	if noFolder != nil {
		return record, nil //nolint:nilerr // with no home there is nothing to remember, and Save says so
	}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return record, nil
	} else if err != nil {
		return record, err
	}
	if err := json.Unmarshal(text, &record); err != nil {
		return record, fmt.Errorf("%s is damaged (%w): delete it", file, err)
	}
	return record, nil
}

// Save replaces a record whole.
func (k Kind[T]) Save(key string, record T) error {
	file, err := pathOf(string(k), key)
	if err != nil {
		return err
	}
	text, err := json.Marshal(record)
	return cmp.Or(err, WriteFile(file, text, 0o600))
}

// Prune deletes all but the latest records.
func (k Kind[T]) Prune(kept int) {
	if file, err := pathOf(string(k), ""); err == nil {
		prune(filepath.Dir(file), kept)
	}
}

// prune does what it can, since what is left only takes room.
func prune(dir string, kept int) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= 2*kept {
		return
	}
	changed := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			changed[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return changed[b.Name()].Compare(changed[a.Name()]) })
	for _, entry := range entries[kept:] {
		_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
	}
}

// WriteFile writes a file whole or not at all, and makes its folder.
func WriteFile(name string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".holdgate-*")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Chmod(mode), file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
