package gitrepo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// settings returns the repository's own configuration, as far as it can be read.
// It is only for names. Nothing in it can change what a commit appears to hold.
func (r *Repo) settings() *config.Config { return readSettings(filepath.Join(r.commonDir, "config")) }

func readSettings(file string) *config.Config {
	text, _ := os.ReadFile(file)
	settings := config.New()
	_ = config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).Decode(settings)
	return settings
}

// HooksPath returns the folder that the repository or its user has git take hooks from in place of the repository's own, or "".
func (r *Repo) HooksPath() (folder string) {
	home, _ := os.UserHomeDir() // without one, the user has no settings
	for _, file := range []string{
		filepath.Join(r.commonDir, "config"), cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	} {
		folder = cmp.Or(folder, readSettings(file).Section("core").Option("hooksPath"))
	}
	return folder
}

// ErrNoUpstream is returned, wrapped, for a branch that follows no other.
var ErrNoUpstream = errors.New("no upstream is set: name a revision, or run `git branch --set-upstream-to`")

// upstream returns the name of the ref that a branch follows. "", "@" and "HEAD" are the current one.
func (r *Repo) upstream(branch string) (string, error) {
	if branch == "" || branch == "@" || branch == "HEAD" {
		head, err := r.refs.Ref(plumbing.HEAD)
		if err != nil {
			return "", fmt.Errorf("read HEAD: %w", err)
		}
		branch = strings.TrimPrefix(head.Target().String(), "refs/heads/")
	}
	settings := r.settings()
	followed := settings.Section("branch").Subsection(branch)
	remote, merge := followed.Option("remote"), plumbing.ReferenceName(followed.Option("merge"))
	if remote == "." {
		return merge.String(), nil
	}
	for _, text := range settings.Section("remote").Subsection(remote).OptionAll("fetch") {
		if spec := gitconfig.RefSpec(text); spec.Validate() == nil && spec.Match(merge) {
			return spec.Dst(merge).String(), nil
		}
	}
	return "", ErrNoUpstream
}

// Name returns "owner/name" as the address of the remote origin has it, or "".
func (r *Repo) Name() string {
	form := regexp.MustCompile(`^(?:\w+://[^/]+/|[^/:]+:)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	if parts := form.FindStringSubmatch(r.settings().Section("remote").Subsection("origin").Option("url")); parts != nil {
		return parts[1]
	}
	return ""
}
