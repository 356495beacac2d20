package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	jetBrainsRuleID   = "jetbrains/project"
	jetBrainsRun      = "**/{ProjectRunConfigurationManager,RunManager}/configuration"
	jetBrainsWatchers = "**/ProjectTasksOptions/TaskOptions"
)

var jetBrains = []*surface.Surface{{
	Rule: rule{
		ID: jetBrainsRuleID, Tool: "JetBrains IDEs", When: surface.FileOpen,
		Doc: "A JetBrains project can run start-up tasks when it opens, file watchers on every save, and run configurations " +
			"with their before-launch steps. These hold, as does a setting that names an executable or interpreter. Code " +
			"styles, dictionaries, inspections, module layout and a name that nothing refers to do not.",
	},
	Paths:  "**/.idea/**/*.xml **/*.run.xml **/*.{ipr,iws}",
	Except: "**/.idea/**/{codeStyles,dictionaries,inspectionProfiles,libraries,copyright,scopes,fileTemplates,shelf}/**",
	Format: tree.XML, Prepare: jetBrainsOptions, WhenOf: jetBrainsOccasion, Refine: refineJetBrains,
	Dir: inNearestFolder("workingDir", "WORKING_DIRECTORY", "SCRIPT_WORKING_DIRECTORY", "working-dir"),
	Keys: []key{
		{Match: jetBrainsWatchers + "/{name,description} " + jetBrainsRun + "/{folderName,nameIsGenerated,temporary,singleton}", Role: harmless},
		{Match: jetBrainsRun + "/name", Role: controls, Ignores: isUnreferenced(findJetBrainsReferences, jetBrainsRuleID)},
		{Match: jetBrainsRun, Role: controls, Unit: "run configuration", Set: true},
		{Match: jetBrainsWatchers, Role: controls, Unit: "file watcher", Set: true},
		{Match: jetBrainsWatchers + "/program " + jetBrainsRun + "/{SCRIPT_TEXT,scripts/script} **/toolSet/tool/exec/COMMAND", Role: command},
		{Match: jetBrainsRun + "/{SCRIPT_PATH,SCRIPT_NAME,path-to-js-file,scriptUrl}", Role: loads, If: hasText},
		{Match: "**/{ProjectStartup*,toolSet} **/ProjectTasksOptions/enabled-global", Role: controls},
		{Match: "**/ExternalDependencies", Role: notice},
		{Match: "**/{*executable,*executablePath,*executable_path,*interpreter,*interpreter_path,*interpreterPath,*shellPath,*tool_path,*toolPath,*binaryPath,*exePath,*_package,customMavenHome,gradleHome}", Role: program, If: hasText},
		{Match: "**", Role: command, If: isCommand},
	},
}}

// jetBrainsOptions spells <option name="a" value="b"/> and <a value="b"/> as a: b, puts each
// component under its name, and makes a list of configurations and of watchers.
func jetBrainsOptions(root *tree.Node) *tree.Node {
	projectFolder := strings.NewReplacer("$PROJECT_DIR$", "${PROJECT_DIR}", "$ProjectFileDir$", "${PROJECT_DIR}")
	return editEveryMap(root, func(n *tree.Node) {
		fields, lists := n.Kids, map[string]*tree.Node{}
		n.Kids = nil
		for _, field := range fields {
			field = jetBrainsOption(field)
			field.Text = projectFolder.Replace(field.Text)
			if n.Key == "scripts" && field.Key == "script" && field.Kind == tree.String {
				field.Text = "npm run " + field.Text
			}
			if field.Key != "configuration" && field.Key != "TaskOptions" {
				n.Kids = append(n.Kids, field)
				continue
			}
			if lists[field.Key] == nil {
				lists[field.Key] = &tree.Node{Kind: tree.List, Line: field.Line, Key: field.Key}
				n.Kids = append(n.Kids, lists[field.Key])
			}
			lists[field.Key].Kids = append(lists[field.Key].Kids, field.Named(""))
		}
		// The fields are copies by now.
		if name, arguments := n.Get("program"), n.Get("arguments"); name != nil && hasOnlyText(arguments) {
			name.Text = strings.TrimSpace(name.Text + " " + arguments.Text)
			n.Kids = slices.DeleteFunc(n.Kids, func(kid *tree.Node) bool { return kid == arguments })
		}
	})
}

func hasOnlyText(n *tree.Node) bool { return n != nil && n.Kind == tree.String }

// jetBrainsOption returns a copy of an element under the name that the IDE knows it by.
func jetBrainsOption(element *tree.Node) *tree.Node {
	option := element.Named(element.Key)
	// An attribute comes before any child of the same name.
	if names := element.Every("name"); len(names) > 0 && slices.Contains([]string{"option", "component", "property", "env"}, element.Key) {
		option.Key = names[0].Text
		option.Kids = slices.DeleteFunc(slices.Clone(element.Kids), func(kid *tree.Node) bool { return kid == names[0] })
	}
	if value := option.Get("value"); len(option.Kids) == 1 && hasOnlyText(value) {
		return value.Named(option.Key)
	}
	return option
}

// jetBrainsReferences are the run configurations that a file starts by name.
type jetBrainsReferences map[string]bool

func findJetBrainsReferences(root *tree.Node) jetBrainsReferences {
	names := jetBrainsReferences{}
	root.Walk(func(n *tree.Node) {
		if strings.HasPrefix(n.Key, "ProjectStartup") || n.Key == "run_configuration_name" || n.Key == "toRun" {
			for _, name := range n.Strings() {
				// An id is the configuration's type, a dot and its name.
				_, unqualified, _ := strings.Cut(name, ".")
				names[name], names[unqualified] = true, true
			}
		}
	})
	delete(names, "")
	return names
}

func jetBrainsOccasion(it *surface.Item) surface.When {
	switch {
	case it.In("run configuration") != nil:
		return surface.TaskRun
	case startsWithProject(it):
		return surface.FolderOpen
	}
	return ""
}

func startsWithProject(it *surface.Item) bool {
	return slices.ContainsFunc(it.Keys(), func(key string) bool { return strings.HasPrefix(key, "ProjectStartup") })
}

func refineJetBrains(c *surface.Change) {
	if c.Item().In("file watcher") != nil {
		c.Occasion = "when a matching file is saved"
	}
}
