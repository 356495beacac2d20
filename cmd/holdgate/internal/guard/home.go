package guard

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
	"github.com/holdgate/holdgate/detectors"
)

// Programs keep their settings in the home folder in more forms than the catalog knows, so these go by place. The globs are in lower case.
const (
	settingsPlaces = "{.*,bin,go/bin,appdata,library/{launchagents,application support,preferences},documents/{,windows}powershell}{,/**}"
	// Agents write their notes and work in these all day.
	scratchPlaces = "{.cache,.claude/{projects,plans,todos,tasks},.gemini/tmp,.copilot/session-state,.{claude,codex,cursor}/worktrees,appdata/local/temp}/**"
)

// homeSurface says why a write to a path needs a person, whatever it writes, or returns "".
func (g Guard) homeSurface(name string) string {
	stateDir, _ := state.Dir()
	program, _ := os.Executable()
	for _, own := range []string{stateDir, program} {
		if _, isOwn := below(realPath(own), name); isOwn {
			return "holdgate itself depends on this"
		}
	}
	const what = "programs take their settings or commands from here, and run them with your credentials"
	rest, inHome := below(g.Home, name)
	if rest = strings.ToLower(rest); inHome && doublestar.MatchUnvalidated(scratchPlaces, rest) {
		return ""
	} else if inHome && doublestar.MatchUnvalidated(settingsPlaces, rest) {
		return what
	}
	for _, place := range g.movedSettings() {
		if _, isThere := below(realPath(place), name); isThere {
			return what
		}
	}
	return ""
}

// movedSettings returns the places of settings that a variable, or a link of a dotfile manager, may have put elsewhere.
func (g Guard) movedSettings() (places []string) {
	for _, a := range agent.All {
		places = append(places, filepath.Join(a.Dir(g.Home), a.File))
	}
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(g.Home, ".config"))
	for _, dir := range []string{g.Home, config} {
		entries, _ := os.ReadDir(dir) // either may be absent
		for _, entry := range entries {
			if isSetting := dir == config || entry.Name()[0] == '.' && entry.Name() != ".cache"; isSetting && entry.Type() == fs.ModeSymlink {
				places = append(places, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return append(places, config)
}

// alone returns the path under which a file outside any checkout is scanned. Tools look for most by the last parts of their paths.
func (g Guard) alone(name string) string {
	rest, inHome := below(g.Home, name)
	if !inHome {
		rest = strings.TrimPrefix(filepath.ToSlash(name[len(filepath.VolumeName(name)):]), "/")
	}
	// Some are known only at the top of a project.
	for tail := rest; !detectors.IsSurface(rest) && tail != ""; {
		if _, tail, _ = strings.Cut(tail, "/"); tail != "" && detectors.IsSurface(tail) {
			return tail
		}
	}
	return rest
}

func (g Guard) shown(name string) string {
	if rest, inHome := below(g.Home, name); inHome {
		return "~/" + rest
	}
	return name
}
