package catalog

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// GitConfig is also how the config of an embedded repository is read.
var GitConfig = &surface.Surface{
	Rule: rule{
		ID: "git/config", Tool: "Git", When: surface.GitCommand, Grave: true,
		Doc: "Git config can name programs that git starts on ordinary commands, include other config, and redirect " +
			"remotes. Such keys hold, as does any key that is not known to be harmless. Names, colours, plain aliases and " +
			"workflow preferences do not.",
	},
	Paths:  "**/{.gitconfig,.gitconfig.*,.gitconfig-*,.gitconfig_*,gitconfig,*.gitconfig} **/.config/git/config{,.*,-*}",
	Except: "**/*.{md,txt,sample,example}",
	Format: tree.GitConfig, Default: controls, Keys: gitConfigKeys, Prepare: withIncludeOrder, Refine: refineGitConfig,
}

var gitConfigKeys = []key{
	{Match: includeOrder, Role: controls, Whole: true, Ignores: keepsIncludeOrder},
	{Match: includeOrder + "/*", Role: controls, Whole: true},
	{Match: "core/{fsmonitor,sshCommand,pager,editor,askPass,gitProxy,alternateRefsCommand} sequence/editor pager/*", Role: command},
	{Match: "**/{helper,cmd,command,program,textconv,driver,external,diffFilter} filter/*/{clean,smudge,process}", Role: command},
	{Match: "core/fsmonitor pager/*", Role: controls, Overlay: true, If: isOneOf("true", "yes", "on", "1", "false", "no", "off", "0", "")},
	{Match: "credential/**/helper", Role: command, Overlay: true, Verb: "runs the credential helper"},
	{Match: "alias/*", Role: harmless, If: isPlainAlias},
	{Match: "alias/*", Role: command},
	{Match: "include/path includeIf/*/path", Role: loads, As: surface.SameKind, Names: gitConfigPath},
	{Match: "core/hooksPath", Role: loads, Names: gitHooksIn("")},
	{Match: "init/templateDir", Role: loads, Names: gitHooksIn("hooks")},
	{Match: "{user,author,committer,color,advice,column,status,log,pretty,blame,grep,rerere,pull,push,tag,commit,i18n,apply,index,pack,github}", Role: harmless},
	{Match: "core/{autocrlf,eol,safecrlf,whitespace,filemode,ignorecase,quotepath,abbrev,excludesFile,precomposeUnicode,longpaths,commentChar}", Role: harmless},
	{Match: "core/{repositoryFormatVersion,logAllRefUpdates,untrackedCache,preloadIndex,compression} init/defaultBranch help/autocorrect", Role: harmless},
	{Match: "diff/{algorithm,renames,renameLimit,colorMoved*,mnemonicPrefix,noPrefix,context,indentHeuristic,submodule} diff/*/{xfuncname,wordRegex}", Role: harmless},
	{Match: "merge/{conflictStyle,ff,log,stat} rebase/{autoSquash,autoStash,updateRefs} fetch/{prune*,all,parallel} branch/{sort,autoSetup*}", Role: harmless},
	// A section counts only through its keys.
	{Match: "* */*", Role: controls, If: func(it *surface.Item) bool { return it.Node.Kind == tree.Map && it.Role != harmless }},
}

const attributesRuleID = "git/attributes"

var git = []*surface.Surface{
	GitConfig,
	{
		Rule: rule{
			ID: attributesRuleID, Tool: "Git", When: surface.Checkout,
			Doc: "An attribute can send files through a filter, diff or merge driver, which is a program named in the " +
				"user's git config. Naming or unnaming a driver holds. Git LFS and git's built-in drivers are notices; line " +
				"ends and linguist settings are ignored.",
		},
		Paths: "**/.gitattributes **/.config/git/attributes", Format: tree.Lines, Prepare: attributeDrivers,
		Keys: []key{
			{Match: "lines", Role: controls, Whole: true, Ignores: unnamesNoDriver, If: func(it *surface.Item) bool { return it.Node.Get(unnamed) != nil }},
			{Match: "lines/{filter,diff,merge}", Role: notice, If: isKnownDriver, Whole: true},
			{Match: "lines/{filter,diff,merge,macro}", Role: controls, Whole: true},
		},
		Refine: refineAttribute,
	},
	{
		Rule: rule{
			ID: "git/modules", Tool: "Git", When: surface.Checkout,
			Doc: "`.gitmodules` says where each submodule's content comes from and where it lands. A new or changed entry " +
				"holds; a removed submodule is a notice.",
		},
		Paths: "**/.gitmodules", Format: tree.GitConfig, Default: controls,
		Keys: []key{
			{Match: "submodule/*", Role: controls, Unit: "submodule", Narrows: func(c *surface.Change) bool { return c.New == nil && c.Old.Unit() != "" }},
			{Match: "submodule/*/url", Role: loads},
			{Match: "submodule/*/{shallow,ignore}", Role: harmless},
		},
	},
	{
		Rule: rule{
			ID: "git/lfs", Tool: "Git LFS", When: surface.Checkout,
			Doc: "`.lfsconfig` can send large files, and the credentials for them, to another server. Which files are fetched does not hold.",
		},
		Paths: "**/.lfsconfig", Format: tree.GitConfig, Default: controls,
		Keys: []key{{Match: "lfs", Role: controls}, {Match: "lfs/{fetchinclude,fetchexclude,locksverify,concurrenttransfers}", Role: harmless}},
	},
}

// gitConfigPath resolves a path from the config's own folder, or from the home folder that holds it.
func gitConfigPath(file string, item *surface.Item) []string {
	if name, inHome := strings.CutPrefix(item.Node.Text, "~/"); inHome {
		return []string{path.Join(OpenedFolder(file), name)}
	}
	return besideFile(file, item)
}

func gitHooksIn(subfolder string) func(string, *surface.Item) []string {
	return func(file string, item *surface.Item) []string {
		var hooks []string
		// A relative path starts at the top of the work tree, wherever the config is.
		for _, folder := range append(gitConfigPath(file, item), item.Node.Text) {
			for _, name := range glob.Compile(hookNames) {
				hooks = append(hooks, path.Join(folder, subfolder, name[0]))
			}
		}
		return hooks
	}
}

// includeOrder cannot be the name of a section.
const includeOrder = "include_order"

// withIncludeOrder records how many includes come before each setting that matters, since an
// included file overrides only what stands above it.
func withIncludeOrder(root *tree.Node) *tree.Node {
	if root.Get("include") == nil && root.Get("includeif") == nil {
		return root
	}
	var settings []*surface.Item
	(&surface.Surface{Default: controls, Keys: gitConfigKeys}).Project(root).Walk(func(it *surface.Item) {
		if it.Node.Kind == tree.String {
			settings = append(settings, it)
		}
	})
	slices.SortStableFunc(settings, func(a, b *surface.Item) int { return a.Node.Line - b.Node.Line })
	order, includes := &tree.Node{Kind: tree.Map, Line: 1, Key: includeOrder}, 0
	for _, setting := range settings {
		name := strings.Join(setting.Keys(), ".") + "=" + setting.Node.Text
		order.Kids = append(order.Kids, &tree.Node{Kind: tree.Literal, Line: setting.Node.Line, Key: name, Text: strconv.Itoa(includes)})
		if strings.HasPrefix(name, "include") {
			order.Line, includes = setting.Node.Line, includes+1
		}
	}
	return &tree.Node{Kind: tree.Map, Line: 1, Kids: append(slices.Clone(root.Kids), order)}
}

// movedPastInclude returns a setting of both versions whose place among the includes differs, or "".
func movedPastInclude(c *surface.Change) string {
	places := func(order *surface.Item) map[string]string {
		places := map[string]string{}
		for _, setting := range order.Value().Fields() {
			places[setting.Key] += setting.Text + " "
		}
		return places
	}
	before, after := places(c.Old), places(c.New)
	for _, setting := range c.New.Value().Fields() {
		if place, ok := before[setting.Key]; ok && place != after[setting.Key] {
			return setting.Key
		}
	}
	return ""
}

func keepsIncludeOrder(c *surface.Change) bool { return movedPastInclude(c) == "" }

func refineGitConfig(c *surface.Change) {
	if c.Item().Node.Key == includeOrder {
		c.Evidence = movedPastInclude(c)
		c.Action = surface.Quote(c.Evidence) + " changes places with an include, which decides the value that applies"
	}
}

// isPlainAlias reports whether an alias stays within git, with no option that starts a program.
func isPlainAlias(it *surface.Item) bool {
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(it.Node.Text))
	if it.Node.Kind != tree.String || len(words) == 0 || words[0][0] == '!' || words[0][0] == '-' ||
		slices.Contains(strings.Fields("config bisect submodule filter-branch difftool mergetool for-each-repo hook clone send-email instaweb"), words[0]) {
		return false
	}
	return !slices.ContainsFunc(words[1:], func(word string) bool { return startsProgram(words[0], word) })
}

// startsProgram reads an argument as git does: long options may be cut short, and short ones run together.
func startsProgram(subcommand, argument string) bool {
	name, _, _ := strings.Cut(argument, "=")
	switch {
	case strings.HasPrefix(name, "--"):
		return len(name) > len("--") && slices.ContainsFunc(strings.Fields("--exec --upload-pack --receive-pack --open-files-in-pager --output"),
			func(option string) bool { return strings.HasPrefix(option, name) })
	case strings.HasPrefix(name, "-"):
		return strings.ContainsAny(name, "xO") && subcommand != "clean" && subcommand != "cherry-pick"
	}
	return strings.HasPrefix(name, "ext::")
}
