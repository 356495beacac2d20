package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var shellStartRule = rule{
	ID: "shell/rc", Tool: "Shell", When: surface.ShellStart,
	Doc: "A shell runs its start-up files in every new terminal. They count at any depth and in the spellings of chezmoi " +
		"and Stow, since dotfiles repositories install them. Any change beyond comments and layout holds.",
}

var shells = []*surface.Surface{
	{
		Rule: shellStartRule,
		Paths: "**/.{profile,bashrc,bash_profile,bash_login,bash_logout,bash_aliases,zshenv,zshrc,zprofile,zlogin,zlogout,kshrc,xprofile,xinitrc}{,.local} " +
			"**/{bashrc,bash_profile,zshrc,zshenv,zprofile}{,.symlink} **/{.bashrc.d,.zshrc.d,.profile.d,etc/profile.d}/*",
		Except: "**/*.md", Format: tree.Shell, Default: command,
	},
	{
		Rule:   shellStartRule,
		Paths:  "**/fish/config.fish **/fish/{conf.d,functions}/*.fish **/{*_profile,profile}.ps1 **/nushell/{config,env,login}.nu",
		Format: tree.Script, Default: command,
	},
	{Rule: shellStartRule, Paths: "**/.{cshrc,tcshrc,xonshrc}", Format: tree.Verbatim, Default: command},
	{
		Rule: rule{
			ID: "shell/direnv", Tool: "direnv", When: surface.EnterFolder,
			Doc: "direnv runs `.envrc` as bash when a shell enters the folder. Its trust prompt shows no diff and is usually " +
				"answered unread. Any change beyond comments and layout holds.",
		},
		Paths: "**/.envrc{,.local,.private} **/{,.}direnvrc **/direnv/lib/*.sh", Format: tree.Shell, Default: command,
	},
}
