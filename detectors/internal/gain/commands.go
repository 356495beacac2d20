package gain

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// What a pipeline's commands name in so many words. Every script of the base may be read for it, so none is followed as a shell would.

const (
	commandKeys   = "**/{run,*script,command,commands,bash,pwsh,powershell,*install}"
	ignoreScripts = "--ignore-scripts"
	shellWord     = `(?:\$\{\{.*?\}\}|\$\([^()\n]*\)|"[^"\n]*"|'[^'\n]*'|[^\s;&|)])+`
	// containerSwitches are the long flags of `docker run` and `docker pull` that take no value.
	containerSwitches = "--rm --detach --interactive --tty --privileged --init --read-only --quiet --all-tags --publish-all --no-healthcheck " +
		"--oom-kill-disable --sig-proxy --use-api-socket --disable-content-trust --replace"
)

var (
	word = clue.NewSearch(shellWord)
	// prose is a comment, a line that is only printed, or a commit's message.
	prose        = clue.Pattern(`(?m)^[ \t]*(?:#.*|(?:echo|printf) [^\n;&|>(\x60\\]*$)| -m "[^"\n(\x60]*"`)
	containerRun = clue.NewSearch(`\b(?:docker|podman|nerdctl) +(?:container +|image +)?(?:run|pull|create)((?:[ \t]+` + shellWord + `)+)`)
	valuedLetter = clue.Pattern(`^-[ditPq]*[acehlmpuvw]$`)
	builtImage   = clue.NewSearch(`(?:\s(?:-t|--tag)[ =]|\bdocker tag +\S+ ) *["']?([\w./-]+)`)
	gitSource    = clue.NewSearch(`(?:\bgit\+|--git[ =]["']?|\bgit\b[^\n;&|]*? (?:clone|fetch|pull|(?:submodule|remote) add)\b[^\n;&|]*?[ "'])` +
		`((?:\w+://|git@)(?:\$\{\{.*?\}\}|[^\s"';&|)#])+)|\bgh repo clone +["']?([\w.-]+/[\w.-]+)`)
	// shortSource is a repository or an archive as npm, Nix and apt abbreviate it.
	shortSource = clue.NewSearch(`\b(?:p?np[mx]|yarn|bunx?|nix|add-apt-repository)\b[^\n;&|]*?[ "'@](?:github:|((?:gitlab|bitbucket|ppa):))([\w.-]+/[\w.-]+)`)
	tap         = clue.NewSearch(`\bbrew tap +["']?([\w-]+)/(?:homebrew-)?([\w.-]+)`)
	install     = clue.NewSearch(`\b(?:(?:p?npm|yarn|bun)(?: +-\S+)* +(?:ci|i|install|add)\b|yarn(?: +--(?:frozen|immutable|ignore)| *(?m:$)))[^\n;&|]*`)
	// refusesScripts matches the other ways to say what the flag does.
	refusesScripts = clue.Pattern(`(?i)ignore_scripts=true|set ignore-scripts[ =]true|skip-build`)
	// installedTool has a package and its version as its second group.
	installedTool = clue.Pattern(`(\b(?:(?:go|cargo|pip3?|pipx|p?npm|uv tool) (?:install|i|add)|(?:go|pipx) run|npx|bunx|uvx|dlx)(?: +--?[\w-]+)* +["']?)` +
		`([\w@][\w./-]*(?:@|==)v?\d+(?:\.\d+)*)([\s"']|$)`)
	// versionVariable has the version as its second group.
	versionVariable = clue.Pattern(`(?m)(^[ \t]*(?:export )?\w+_VERSION=["']?)(v?\d+\.\d+\.\d+)(["']?$)`)
	registryFlag    = clue.NewSearch(`(?i)(?:registry|[-_]index|index[-_]url|find[-_]links|repository[-_]url|proxy|mirror|--source|\bpip3? [^\n;&|]* -[if])["']?[ =]+["']?(\w+://\S+)`)
)

// commandText returns a command without its prose and continued lines, or "" if it has none of the hints.
func commandText(it *surface.Item, hints string) string {
	if it.Role != surface.Command || !clue.HasAny(it.Node.Text, hints) {
		return ""
	}
	return strings.ReplaceAll(prose().ReplaceAllString(it.Node.Text, ""), "\\\n", " ")
}

// matches returns the groups of each match, in linear time. A search that gives up may have missed any, so it ends in unread.
func matches(search clue.Search, text string) (all [][]string) {
	var meter clue.Meter
	for match := range meter.All(search, text) {
		groups := make([]string, len(match)/2)
		for i := range groups {
			groups[i] = text[max(0, match[2*i]):max(0, match[2*i+1])]
		}
		all = append(all, groups)
	}
	if !meter.Spend(0) {
		all = append(all, []string{unread, unread, ""})
	}
	return all
}

const unread = "unread"

// startedImages reads the images that a command runs or pulls, but for those that its file builds.
func startedImages(it *surface.Item) (found []Outside) {
	for _, match := range matches(containerRun, commandText(it, "docker podman nerdctl")) {
		var words []string
		for _, w := range matches(word, match[1]) {
			words = append(words, w[0])
		}
		for len(words) > 0 && words[0][0] == '-' {
			flag := words[0]
			isValued := valuedLetter().MatchString(flag) || strings.HasPrefix(flag, "--") && !strings.Contains(flag, "=") && !clue.Among(flag, containerSwitches)
			if words = words[1:]; isValued && len(words) > 0 {
				words = words[1:]
			}
		}
		if len(words) > 0 && !strings.Contains(match[1], "--help") {
			if o := imageNamed(strings.Trim(words[0], `"'`))[0]; !strings.ContainsAny(o.Name, "$`%") && !surface.Derive(it, builtImages)[o.Name] {
				found = append(found, o)
			}
		}
	}
	return found
}

type imageNames map[string]bool

func builtImages(root *tree.Node) imageNames {
	names := imageNames{}
	root.Walk(func(n *tree.Node) {
		if n.Key == "tags" {
			for tag := range strings.FieldsSeq(strings.ReplaceAll(n.Text, ",", " ")) {
				names[imageNamed(tag)[0].Name] = true
			}
		} else if clue.HasAny(n.Text, "docker podman") {
			for command := range strings.FieldsFuncSeq(strings.ReplaceAll(n.Text, "\\\n", " "), func(r rune) bool { return strings.ContainsRune("\n;&|", r) }) {
				// To `docker run`, -t is a switch.
				if words := strings.Fields(command); !slices.Contains(words, "run") && (slices.Contains(words, "build") || slices.Contains(words, "tag")) {
					for _, match := range matches(builtImage, command) {
						names[match[1]] = true
					}
				}
			}
		}
	})
	return names
}

// clonedSources reads the repositories that a command clones or installs from. One on GitHub is named as a checkout names it.
func clonedSources(it *surface.Item) (found []Outside) {
	if !clue.HasAny(it.Node.Text, ":// git@ clone") {
		return nil
	}
	for _, match := range matches(gitSource, commandText(it, "git clone")) {
		address := withoutScheme(match[1] + match[2])
		if rest, isSSH := strings.CutPrefix(address, "git@"); isSSH {
			address = strings.Replace(rest, ":", "/", 1)
		}
		o := cutLast(surface.Source, strings.TrimPrefix(address, "github.com/"), "@")[0]
		if o.Name = strings.TrimSuffix(o.Name, ".git"); !strings.Contains(o.Name, "$") {
			found = append(found, o)
		}
	}
	return found
}

// abbreviatedSources reads those that a command names without an address.
func abbreviatedSources(it *surface.Item) (found []Outside) {
	for _, match := range matches(shortSource, commandText(it, "github: gitlab: bitbucket: ppa:")) {
		found = append(found, Outside{surface.Source, match[1] + match[2], ""})
	}
	for _, match := range matches(tap, commandText(it, "brew")) {
		found = append(found, Outside{surface.Source, match[1] + "/homebrew-" + match[2], ""})
	}
	return found
}

// findLostFlag finds an edit after which more installs run their packages' scripts, and fewer refuse to.
func findLostFlag(c *surface.Change) {
	count := func(it *surface.Item) (allowing, refusing int) {
		for _, match := range matches(install, commandText(it, "npm yarn bun")) {
			words := strings.FieldsFunc(match[0], func(r rune) bool { return strings.ContainsRune(" \t)\"'", r) })
			if slices.Contains(words, ignoreScripts) || slices.Contains(words, ignoreScripts+"=true") {
				refusing++
			} else {
				allowing++
			}
		}
		return allowing, refusing
	}
	if c.New == nil || !strings.Contains(c.Old.Text(), ignoreScripts) || refusesScripts().MatchString(c.New.Text()) {
		return
	}
	allowed, refused := count(c.Old)
	if allowing, refusing := count(c.New); allowing > allowed && refusing < refused {
		c.Gain(surface.Gain{Access: surface.Access{Kind: surface.GuardRemoved, Name: ignoreScripts}})
	}
}

// namedRegistries returns the hosts that a command has a package manager use.
func namedRegistries(it *surface.Item) (names []string) {
	for _, match := range matches(registryFlag, commandText(it, "://")) {
		for _, host := range hostsIn(match[1]) {
			if !isLocal().MatchString(host) && !strings.Contains(host, "$") {
				names = append(names, host)
			}
		}
	}
	return names
}
