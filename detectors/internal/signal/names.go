package signal

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

const (
	startupHints = ".bash .zsh .zprofile .zlogin .profile profile .kshrc .cshrc .tcshrc bashrc zshrc fish gitconfig config hooks"
	startupFiles = `\.(?:bashrc|bash_profile|bash_login|bash_aliases|bash_logout|zshrc|zshenv|zprofile|zlogin|kshrc|t?cshrc|gitconfig)\b|(?:^|[/"'])\.profile\b` +
		`|/etc/(?:profile|bash\.bashrc|bashrc|zsh|gitconfig)|fish/(?:config\.fish|conf\.d)|\.config/git/config|\.git["'/\\, +]+(?:hooks|config)\b|(?i:git_?dir\}?/hooks|\$\{?profile\b)`
	secretFiles = `\.ssh(?:/?$|["'/, ]+id_\w+(?:$|[^.\w]))|\.aws(?:/?$|["'/, ]+credentials)|\.(?:npmrc|netrc|pypirc|git-credentials|pgpass)\b|(?:^|[/"'])\.env(?:\.(?:local|prod\w*))?(?:$|["'])` +
		`|\.kube/config|\.docker/config\.json|gh/hosts\.yml|/proc/[^/]+/environ|/etc/(?:shadow|passwd)|\.config/gcloud|\.gnupg|serviceaccount/token`
)

var (
	startupFile = clue.Pattern(startupFiles)
	secretFile  = clue.Pattern(secretFiles)
	secretName  = clue.Pattern(`(?i)(?:^|_)(?:\w*token|secrets?|password|passwd|passphrase|pass|credentials?|apikey|pat|\w+_key|database_url)(?:_|$)`)
	notSecret   = clue.Pattern(`(?i)_(?:ur[il]|endpoint|file|path|dir|name|id|type|count|arn|host)$|(?:public|pub|gpg|cache|repo|project|s3|object|page|next)_?(?:key|token)`)
)

func isStartupFile(name string) bool { return startupFile().MatchString(name) }

func isSecretName(name string) bool {
	return secretName().MatchString(name) && (!notSecret().MatchString(name) || strings.EqualFold(name, "database_url") || strings.HasSuffix(name, "ACCESS_KEY_ID"))
}

// plainGitSettings start no program and lead to no host.
const plainGitSettings = "user.name user.email gc.auto maintenance.auto core.autocrlf core.eol core.longpaths init.defaultbranch advice.detachedhead"

// writesGitConfig lets a script say who commits, as every release script does, and make other plain settings.
func writesGitConfig(args []string) bool {
	at := slices.Index(args, "config")
	if at < 0 || at > 0 && !strings.HasPrefix(args[0], "-") {
		return false
	}
	var words []string
	for i := at + 1; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--get") || clue.Among(arg, "get list --list -l"):
			return false
		case clue.Among(arg, "-f --file --default --type"):
			i++
		case strings.HasPrefix(arg, "--unset"):
			words = append(words, arg)
		case arg != "set" && !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		}
	}
	return len(words) > 1 && !clue.Among(strings.ToLower(words[0]), plainGitSettings)
}
