package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	vimRule = rule{
		ID: "vim/rc", Tool: "Vim and Neovim", When: surface.FolderOpen,
		Doc: "Vim and Neovim run a folder's own start-up file where `exrc` or a plugin says so, and a dotfiles repository " +
			"holds the user's. Any change beyond comments and layout holds. In the settings of coc.nvim and neoconf, " +
			"only those that name a program do.",
	}
	vimScript = withoutCommentLines("Vim script", func(line string) bool { return line[0] == '"' })
)

var textEditors = []*surface.Surface{
	{
		Rule: vimRule, Format: vimScript, Default: command,
		Paths: "**/{.,_}{vimrc,gvimrc,nvimrc,exrc,lvimrc,ideavimrc}{,.local} **/{.vim/vimrc,nvim/init.vim,.local.vimrc,.nvim.vim} " +
			"**/{.vim,.config/nvim}/{,after/}{plugin,ftplugin,ftdetect,autoload}/**/*.vim",
	},
	{
		Rule: vimRule, Format: tree.Script, Default: command,
		Paths: "**/{.nvim.lua,.nvimrc.lua,.exrc.lua,.lazy.lua,.ycm_extra_conf.py} **/nvim/init.lua **/{.nvim,.config/nvim}/**/*.lua",
	},
	{Rule: vimRule, Paths: "**/{coc-settings,.neoconf}.json", Format: tree.JSON, Prepare: dottedSettings, Keys: vscodeSettingKeys},
	{
		Rule: rule{
			ID: "helix/config", Tool: "Helix", When: surface.FileOpen,
			Doc: "Helix starts the language servers, formatters and debuggers that a project names, and builds its " +
				"grammars. These hold, as do its shell and a key that is bound to a command line. Themes, widths and file types do not.",
		},
		Paths: "**/{.helix,.config/helix}/{languages,config}.toml", Format: tree.TOML,
		Keys: []key{
			{Match: "language-server/*/command language/{formatter,debugger,language-server}/command editor/shell editor/{terminal,clipboard-provider}/**/command", Role: program},
			{Match: "language-server/*/{args,environment} language/{formatter,debugger,language-server} editor/{terminal,clipboard-provider,insecure}", Role: controls},
			{Match: "language", Role: harmless, Unit: "language"},
			{Match: "grammar", Role: controls, Unit: "grammar"},
			{Match: "keys/**", Role: controls, If: isHelixShellBinding},
			{Match: "**", Role: command, If: isCommand},
			{Match: "{language,language-server/*}/config/**", Role: controls, If: isActingServerOption},
		},
	},
	{
		Rule: rule{
			ID: "sublime/project", Tool: "Sublime Text", When: surface.FileOpen,
			Doc: "A Sublime Text project or build system can name the commands that build it, and the programs that its " +
				"language servers and linters start. Folders, tab sizes and a build's name do not hold.",
		},
		Paths: "**/*.sublime-{project,build}", Format: tree.JSON, Dir: inNearestFolder("working_dir"), Vars: nearestEnvironment("env"),
		Keys: []key{
			{Match: "folders folders/path", Role: harmless},
			{Match: "build_systems", Role: harmless, Unit: "build system", Set: true},
			{Match: "**/shell_cmd", Role: command},
			{Match: "**/{cmd,command}", Role: program, If: isNotMap},
			{Match: "**/{env,path,target,working_dir,shell} debugger_{configurations,tasks}", Role: controls},
			{Match: "**", Role: command, If: isCommand},
			{Match: "settings/**", Role: controls, If: isActingServerOption},
		},
	},
}

// isHelixShellBinding reports whether a key is bound to a typed command that starts a shell, or to a macro, which can type one.
func isHelixShellBinding(it *surface.Item) bool {
	text := it.Node.Text
	name, _, _ := strings.Cut(text, " ")
	return strings.HasPrefix(text, "@") || strings.Contains(text, "%sh") ||
		slices.Contains(strings.Fields(":sh :! :run-shell-command :pipe :| :pipe-to :insert-output :append-output :set :set-option"), name)
}
