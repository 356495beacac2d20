package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	shellcmd "github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const terraformRuleID = "deploy/terraform"

var terraformRule = rule{
	ID: terraformRuleID, Tool: "Terraform", When: surface.Deploy,
	Doc: "A plan runs providers and external programs, often for every pull request, and an apply runs provisioners. Those hold, with the " +
		"locals and defaults that they use, the source of a provider or module, a provider's endpoint, the backend and Terragrunt's hooks. " +
		"A registry version is a notice; ordinary resources, tags and descriptions do not hold.",
}

var terraformKeys = []key{
	{Match: "**/{data,ephemeral,resource}/{external,http,shell_script,shell_sensitive_script}/* action/local_command/*", Role: controls, Unit: "block"},
	{Match: "**/{data,ephemeral}/external/*/program {provider/*,provider/*/kubernetes}/exec/command", Role: program},
	{Match: "{resource/*/*,removed}/provisioner/*", Role: controls, Unit: "provisioner"},
	{Match: "resource/*/*/provisioner/remote-exec/{script,scripts}", Role: loads},
	{Match: "{resource/*/*,removed}/provisioner/*/{command,inline} {data,resource}/shell_*/*/lifecycle_commands/*", Role: command},
	{Match: "resource/helm_release/*/postrender/binary_path", Role: program},
	{Match: "module/*/version terraform/required_providers/*/version", Role: notice},
	{Match: "terraform/required_providers/*", Role: notice, If: isString},
	{Match: "module/*/source terraform/required_providers/*/source", Role: loads, Names: func(string, *surface.Item) []string { return nil }},
	{Match: "terraform/{backend,cloud,encryption} resource/*/*/connection resource/helm_release/*/postrender " +
		"provider/*/**/{exec,*endpoint,*endpoints,*url,host,address,*proxy,insecure}", Role: controls},
	{Match: "locals/* variable/*/default", Role: controls, Ignores: isUnusedTerraformValue},
}

var terraform = []*surface.Surface{
	{Rule: terraformRule, Paths: "**/*.{tf,tofu}", Format: tree.HCL, Keys: terraformKeys, Dir: terraformDir, Vars: terraformVars},
	{Rule: terraformRule, Paths: "**/*.{tf,tofu}.json", Format: tree.JSON, Keys: terraformKeys, Dir: terraformDir, Vars: terraformVars},
	{
		Rule: terraformRule, Paths: "**/{terragrunt,root,terragrunt.stack}.hcl **/_envcommon/**/*.hcl", Format: tree.HCL,
		Keys: []key{
			{Match: "terraform/*_hook/*/execute", Role: program},
			{Match: "terraform/*_hook/*", Role: controls, Unit: "hook"},
			{Match: "terraform/{source,extra_arguments} {unit,stack}/*/source terraform_binary engine generate remote_state include iam_role", Role: controls},
			{Match: "**", Role: controls, If: func(it *surface.Item) bool { return strings.Contains(it.Node.Text, "run_cmd(") }},
		},
	},
	// Terraform prefers a provider that it finds in these folders to the registry's.
	{Rule: terraformRule, Paths: "**/{terraform.d/plugins,.terraform/providers,.terraform/plugins}/**", Format: tree.Opaque, Default: controls},
	{Rule: terraformRule, Paths: "**/{.terraformrc,terraform.rc,.tofurc,*.tfrc}", Format: tree.HCL, Default: controls},
	{
		Rule: deployRule("atlantis", "Terraform automation", "Atlantis, Digger, Spacelift, env0 and Terrateam run these workflows when they plan a pull request, "+
			"and apply by the requirements given here. Everything holds but comments and layout."),
		Paths: "{atlantis,digger,.spacelift/config,.terrateam/config}.{yaml,yml} **/env0.{yaml,yml}", Format: tree.YAML, Default: controls,
		Dir: atlantisDir,
		Keys: []key{
			{Match: "projects", Role: controls, Unit: "project"},
			{Match: "**/{run,multienv,command,cmd,before_*,after_*,before,after}", Role: command, If: isString},
		},
	},
}

func atlantisDir(file string, it *surface.Item) []string {
	dirs := []string{path.Dir(file)}
	for _, project := range it.Root().Node.Get("projects").Items() {
		dirs = append(dirs, path.Clean(project.Value("dir")))
	}
	return dirs
}

func terraformDir(file string, it *surface.Item) []string {
	folder, _ := nearestFolder(it, "working_dir", "working_directory")
	return []string{inFolder(path.Dir(file), folder)}
}

// terraformVars takes a module to be its own root, which is all that its file tells.
func terraformVars(file string, it *surface.Item) map[string][]string {
	folder := []string{path.Join(shellcmd.Top, path.Dir(file))}
	vars := map[string][]string{"path.module": folder, "path.root": folder, "path.cwd": folder}
	for _, block := range it.Root().Node.Fields() {
		switch block.Key {
		case "locals":
			addVariables(vars, "local.", block)
		case "variable":
			addVariables(vars, "var.", block)
		}
	}
	return vars
}

// terraformUses maps each local and variable of a file to the names that it refers to, and "" to
// the names that all else which holds refers to.
type terraformUses map[string][]string

var terraformReference = clue.Pattern(`\b(?:local|var)\.[\w-]+`)

func terraformValueName(it *surface.Item) string {
	switch keys := it.Keys(); {
	case len(keys) > 1 && keys[0] == "locals":
		return "local." + keys[1]
	case len(keys) > 1 && keys[0] == "variable":
		return "var." + keys[1]
	}
	return ""
}

func terraformUsesOf(file *surface.Item) terraformUses {
	return surface.Derive(file, func(*tree.Node) terraformUses {
		uses := terraformUses{}
		file.Walk(func(it *surface.Item) {
			if it.Role.Holds() && strings.Contains(it.Node.Text, "${") {
				name := terraformValueName(it)
				uses[name] = append(uses[name], terraformReference().FindAllString(it.Node.Text, -1)...)
			}
		})
		return uses
	})
}

// isUnusedTerraformValue reports whether a local or a default feeds nothing that holds, in any file.
func isUnusedTerraformValue(c *surface.Change) bool {
	files := c.Others.Documents(terraformRuleID)
	used := map[string]bool{"": true}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		for _, file := range files {
			for _, name := range terraformUsesOf(file)[queue[0]] {
				if !used[name] {
					used[name], queue = true, append(queue, name)
				}
			}
		}
	}
	return !used[terraformValueName(c.Item())]
}
