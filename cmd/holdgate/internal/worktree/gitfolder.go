package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/githook"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/overlay"
	"github.com/holdgate/holdgate/detectors"
)

// Any path with .git in it holds for its name, so git's files are scanned under stand-in paths
// that make them the same kinds of surface.
const (
	configStandIn = ".git-folder/.gitconfig."
	hookStandIn   = ".git-folder/.githooks/"
)

var realPaths = strings.NewReplacer(configStandIn, ".git/", hookStandIn, ".git/hooks/")

// StandIn returns the path under which a file of a checkout is scanned.
func StandIn(name string) string {
	if hook, isHook := strings.CutPrefix(name, ".git/hooks/"); isHook {
		return hookStandIn + hook
	} else if name == ".git/config" || name == ".git/config.worktree" {
		return configStandIn + path.Base(name)
	}
	return name
}

// RevealPaths gives git's files their real paths in a report.
func RevealPaths(report *detectors.Report) {
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Path = realPaths.Replace(f.Path)
		for step := range f.Via {
			f.Via[step] = realPaths.Replace(f.Via[step])
		}
	}
}

// gitFiles returns where those of git's own files are that it acts on, by their stand-in paths. Some may not exist.
func gitFiles(layout gitrepo.Layout) (map[string]string, error) {
	hooks := filepath.Join(layout.CommonDir, "hooks")
	entries, err := os.ReadDir(hooks)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sources := map[string]string{
		configStandIn + "config":          filepath.Join(layout.CommonDir, "config"),
		configStandIn + "config.worktree": filepath.Join(layout.GitDir, "config.worktree"),
	}
	for _, hook := range entries {
		if !hook.IsDir() && !strings.HasSuffix(hook.Name(), ".sample") {
			sources[hookStandIn+hook.Name()] = filepath.Join(hooks, hook.Name())
		}
	}
	return sources, nil
}

func (c *Checkout) addGitFolder(ctx context.Context) error {
	hooks := filepath.Join(c.layout.CommonDir, "hooks")
	if info, err := os.Lstat(hooks); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a link or a file, so the hooks are unknown: make it a folder", hooks)
	}
	sources, err := gitFiles(c.layout)
	for standIn, source := range sources {
		if err := c.addGitFile(ctx, standIn, source); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return err
}

func (c *Checkout) addGitFile(ctx context.Context, standIn, source string) error {
	if taken, err := c.Get(ctx, standIn); err != nil || taken.Exists() {
		return errors.Join(err, fmt.Errorf("the path %s is reserved: rename it", standIn))
	}
	// A hook that is a link into the checkout is what it leads to, or an edit there would pass for no change.
	top, _ := filepath.EvalSymlinks(c.layout.Top)
	if target, err := filepath.EvalSymlinks(source); err == nil && strings.HasPrefix(target, top+string(filepath.Separator)) {
		source = target
	}
	file, err := c.read(source, overlay.File{})
	if err != nil {
		return err
	}
	switch data, err := c.Blob(ctx, file.ID, maxFileSize); {
	case file.Mode == detectors.ModeSymlink:
		file = overlay.File{Mode: detectors.ModeExecutable, ID: c.AddHidden("link " + file.ID)}
	case err != nil:
	case strings.HasPrefix(standIn, configStandIn):
		file.ID = c.AddBlob(withoutCloneSettings(string(data), c.layout))
	default:
		script := githook.Without(string(data), path.Base(standIn))
		if githook.IsBlank(script) && script != string(data) || lfsHook().MatchString(script) {
			return nil
		}
		file.ID = c.AddBlob([]byte(script))
	}
	c.private[realPaths.Replace(standIn)] = true
	return c.Set(ctx, standIn, file)
}
