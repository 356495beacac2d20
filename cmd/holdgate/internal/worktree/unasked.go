package worktree

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
)

// Git, gh and Git LFS write some things without being asked. None of these runs anything but those programs.

// cloneSettings are keys, with "*" for any subsection, and patterns for their values.
var cloneSettings = [][2]string{
	{`core\.(bare|symlinks|sparseCheckout(Cone)?|splitIndex|sharedRepository|commitGraph|multiPackIndex)`, plainValue},
	{`extensions\.(worktreeConfig|partialClone|relativeWorktrees|objectFormat|refStorage|preciousObjects)`, plainValue},
	{`gc\.(auto(Detach|PackLimit)?|writeCommitGraph)|maintenance\.(auto(Detach)?|strategy)|receive\.denyNonFastForwards|submodule\.active`, plainValue},
	{`remote\.\*\.(url|pushurl|fetch|push|mirror|tagOpt|promisor|partialCloneFilter|followRemoteHEAD|gh-resolved)|submodule\.\*\.(url|active)`, plainValue},
	{`remote\.\*\.tagOpt`, `--(no-)?tags`},
	{`branch\.\*\.(remote|pushRemote|merge|rebase|description|vscode-merge-base|gh-merge-base)`, plainValue},
	{`branch\.\*\.github-pr-(owner-number|base-branch)`, `"[\w./#-]+"`},
	{`lfs\.(repositoryFormatVersion|\*\.(access|locksVerify))`, plainValue},
	{`filter\.\*\.(clean|smudge|process)`, `git-lfs (clean -- %f|smudge (--skip )?-- %f|filter-process( --skip)?)`},
	{`filter\.\*\.required`, `true`},
}

const plainValue = `[^-"\s][^"]*`

var cloneSetting = sync.OnceValue(func() *regexp.Regexp {
	var forms []string
	for _, setting := range cloneSettings {
		forms = append(forms, `(?i:`+setting[0]+`)\s*=\s*(`+setting[1]+`)`)
	}
	return regexp.MustCompile(`^(` + strings.Join(forms, "|") + `)$`)
})

var sectionHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[(\w+)( "[^"]*")?\]$`) })

// withoutCloneSettings blanks the lines that a clone gets by itself. It stops at the first line that
// could make it read the file otherwise than git does.
func withoutCloneSettings(config string, layout gitrepo.Layout) []byte {
	// A submodule's config leads back to its checkout.
	back, _ := filepath.Rel(layout.GitDir, layout.Top)
	lines, section := strings.Split(config, "\n"), ""
	for i, line := range lines {
		line = strings.TrimSpace(line)
		opened := sectionHeader().FindStringSubmatch(line)
		if strings.HasSuffix(line, `\`) || opened == nil && strings.HasPrefix(line, "[") {
			break
		}
		switch setting := section + "." + line; {
		case opened != nil && opened[2] != "":
			section = opened[1] + ".*"
		case opened != nil:
			section = opened[1]
		case cloneSetting().MatchString(setting) && !strings.Contains(line, "::"), setting == "core.worktree = "+filepath.ToSlash(back):
			lines[i] = ""
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

// lfsHook knows the hooks of Git LFS by their form, since their message differs between its versions.
var lfsHook = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^#!/bin/sh\r?\n` +
		`(command -v git-lfs >/dev/null 2>&1 \|\| \{ (echo|printf) >&2( "([^"$\\\x60\n]|\\n)*")+; exit \d; \}\r?\n)?` +
		`git lfs (pre-push|post-checkout|post-commit|post-merge) "\$@"\s*$`)
})
