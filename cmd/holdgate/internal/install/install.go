// Package install adds holdgate's hooks to an agent's settings or to a repository, and takes them out. It changes nothing else.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	gitdiff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/githook"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
)

// An Edit is a change to one file. An empty text stands for no file.
type Edit struct {
	Path          string
	before, after string
	mode          fs.FileMode
}

// plan returns the edit that a function makes to a file, or none if it makes none. mode is for a new file.
func plan(name string, mode fs.FileMode, change func(text string) (string, error)) ([]Edit, error) {
	e := Edit{Path: name, mode: mode}
	text, err := os.ReadFile(name)
	if info, statErr := os.Stat(name); statErr == nil {
		e.mode = info.Mode().Perm()
	}
	if e.before = string(text); err == nil || errors.Is(err, fs.ErrNotExist) {
		e.after, err = change(e.before)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w. Nothing was changed", name, err)
	} else if e.after == e.before {
		return nil, nil
	}
	return []Edit{e}, nil
}

// Lines returns those that the edit adds and removes, each after its sign.
func (e Edit) Lines() (lines []string) {
	signs := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffInsert: "+ ", diffmatchpatch.DiffDelete: "- "}
	for _, part := range gitdiff.Do(e.before, e.after) {
		for line := range strings.Lines(part.Text) {
			if sign := signs[part.Type]; sign != "" {
				lines = append(lines, sign+strings.TrimRight(line, "\r\n"))
			}
		}
	}
	return lines
}

// Apply writes through a link, as a dotfile manager makes, and so leaves that in place.
func (e Edit) Apply() error {
	target, err := filepath.EvalSymlinks(e.Path)
	if info, statErr := os.Lstat(e.Path); statErr == nil && info.Mode()&fs.ModeSymlink != 0 {
		if err != nil {
			return err
		}
		return state.WriteFile(target, []byte(cmp.Or(e.after, "{}\n")), e.mode)
	}
	if e.after == "" {
		return os.Remove(e.Path)
	}
	return state.WriteFile(e.Path, []byte(e.after), e.mode)
}

// Git returns the edits that add holdgate to a repository's hooks, or else remove it.
func Git(repo *gitrepo.Repo, layout gitrepo.Layout, adds bool) (edits []Edit, _ error) {
	if elsewhere := repo.HooksPath(); elsewhere != "" && adds {
		return nil, fmt.Errorf(`core.hooksPath has git take its hooks from %s. Add holdgate hook git NAME "$@" to these hooks there: %s`,
			elsewhere, strings.Join(githook.Names, ", "))
	}
	for _, hook := range githook.Names {
		name := filepath.Join(layout.CommonDir, "hooks", hook)
		planned, err := plan(name, 0o755, func(script string) (string, error) {
			if !adds {
				return githook.Remove(script), nil
			}
			// A link may lead to a file that is committed, and a hook that may not be run is switched off.
			if info, err := os.Lstat(name); err == nil && (!info.Mode().IsRegular() || info.Mode()&0o100 == 0 && runtime.GOOS != "windows") {
				return "", errors.New("it is a link, or is not executable")
			}
			return githook.Add(script, hook)
		})
		if err != nil {
			return nil, err
		}
		edits = append(edits, planned...)
	}
	return edits, nil
}
