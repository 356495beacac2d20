package guard

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/worktree"
	"github.com/holdgate/holdgate/detectors"
)

var (
	// settingsInHome are compared at the end of a turn if the catalog knows them.
	settingsInHome = []string{".*", ".ssh/*", ".config/fish/*", ".config/git/*", ".config/autostart/*", ".config/systemd/user/*", "Library/LaunchAgents/*"}
	// programsInHome are compared by size and time, whatever they are.
	programsInHome = []string{"bin/*", ".local/bin/*", ".config/nvim/init.*", ".config/fish/conf.d/*"}
)

// homeStamps returns, for each watched file in the home folder, a text that changes when what it runs does.
func (g Guard) homeStamps(ctx context.Context) map[string]string {
	matching := func(dir string, patterns ...string) (files []string) {
		for _, pattern := range patterns {
			matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
			for _, match := range matches {
				files = append(files, filepath.Join(dir, match))
			}
		}
		return files
	}
	stamps, settings := map[string]string{}, matching(g.Home, settingsInHome...)
	for _, a := range agent.All {
		settings = append(settings, matching(a.Dir(g.Home), "*")...)
	}
	settings = slices.DeleteFunc(settings, func(file string) bool { return !detectors.IsSurface(g.alone(file)) })
	for _, a := range agent.All {
		settings = append(settings, filepath.Join(a.Dir(g.Home), a.File))
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(settings))) {
		if text, err := worktree.ReadFile(realPath(file), largestEdited); err == nil {
			if gist := g.gistOf(ctx, file, text); len(gist) > 0 {
				stamps[g.shown(file)] = fmt.Sprintf("%x", sha256.Sum256(gist))
			}
		}
	}
	for _, file := range matching(g.Home, programsInHome...) {
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			stamps[g.shown(file)] = fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
		}
	}
	return stamps
}

// gistOf leaves out of a file what agents change all day, such as their model and their history.
func (g Guard) gistOf(ctx context.Context, file string, text []byte) []byte {
	var history struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	switch extension := filepath.Ext(file); {
	case filepath.Base(file) == ".claude.json" && json.Unmarshal(text, &history) == nil:
		servers, _ := json.Marshal(history.Servers) // which is JSON already
		return bytes.TrimSuffix(bytes.TrimSuffix(servers, []byte("null")), []byte("{}"))
	case extension != ".json" && extension != ".toml", !detectors.IsSurface(g.alone(file)):
		return text
	}
	held, err := g.scan(ctx, "", []edit{{Write: agent.Write{Path: file}, after: string(text), isKnown: true}})
	if err != nil {
		return text
	}
	var ids []byte
	for _, f := range held {
		ids = append(ids, f.ID...)
	}
	return ids
}
