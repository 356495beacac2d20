package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const cargoDependencies = "{{,workspace/,target/*/}{,dev-,dev_,build-,build_}dependencies,patch/*,replace}/*"

var (
	cargoBuildRule = rule{
		ID: "cargo/build-script", Tool: "Cargo", When: surface.Build,
		Doc: "Cargo compiles and runs a crate's build script and procedural macros, as does an editor that opens the folder. " +
			"A change to the `build.rs` beside a `Cargo.toml` holds, as does naming another script or making a crate a " +
			"procedural macro. Other files called `build.rs` do not.",
	}
	cargoConfigRule = rule{
		ID: "cargo/config", Tool: "Cargo", When: surface.Build,
		Doc: "Cargo's config and the toolchain file can replace the compiler, linker, runner and registry, and set their flags " +
			"and environment. These hold, as do aliases. Job counts, output, retries and the toolchain's version do not.",
	}
)

var cargoSurfaces = []*surface.Surface{
	{Rule: cargoBuildRule, Paths: "**/build.rs", Beside: "Cargo.toml", Format: tree.Script, Default: command},
	{
		Rule: cargoBuildRule, Paths: "**/cargo.toml", Format: tree.TOML,
		Keys: []key{
			{Match: "{package,project}/build", Role: loads, Narrows: switchedTo("false")},
			{Match: "lib/proc{-,_}macro", Role: controls, Narrows: switchedTo("false")},
			{Match: "lib/crate{-,_}type", Role: controls, If: func(it *surface.Item) bool { return it.Node.Text == "proc-macro" }},
			{Match: "package/metabuild profile/**/rustflags", Role: controls},
		},
	},
	packageSources("**/cargo.toml", tree.TOML,
		key{Match: cargoDependencies + "/{git,rev,tag,branch,registry,registry-index} {patch/*,replace}/*/path"}),
	{
		Rule: cargoConfigRule, Paths: "**/.cargo/config{,.toml}", Format: tree.TOML, Default: controls, Origins: registryOrigins,
		Keys: []key{
			{
				Match: "build/{jobs,target,target-dir,build-dir,incremental,pipelining,dep-info-basedir,warnings} term cargo-new future-incompat-report cache " +
					"net/{retry,offline,git-fetch-with-cli} http/{timeout,low-speed-limit,multiplexing,debug,user-agent} resolver registries/*/protocol " +
					"build net http profile registries",
				Role: harmless,
			},
			{Match: "build/{rustc,rustc-wrapper,rustc-workspace-wrapper,rustdoc} target/*/{runner,linker}", Role: program},
			{Match: "{build,net,http,registries/*}/* profile/**/{rustflags,codegen-backend}", Role: controls},
			{Match: "{registry,registries/*}/credential-provider credential-alias/*", Role: program, Overlay: true},
			{Match: "registry/global-credential-providers", Role: command, Overlay: true},
			{Match: "include", Role: loads, Names: besideFile},
		},
	},
	{
		Rule: cargoConfigRule, Paths: "**/rust-toolchain.toml", Format: tree.TOML,
		Keys: []key{{Match: "toolchain/path", Role: controls}, {Match: "toolchain/channel", Role: controls, If: isToolchainPath}},
	},
	{
		Rule: cargoConfigRule, Paths: "**/rust-toolchain", Format: tree.Lines,
		Prepare: underKey("toolchain"),
		Keys:    []key{{Match: "toolchain", Role: controls, If: isToolchainPath}},
	},
}

// isToolchainPath also reads the lines of the file without an extension, which may be TOML.
func isToolchainPath(it *surface.Item) bool {
	return strings.ContainsAny(it.Node.Text, `/\`) || strings.Contains(it.Node.Text, "path")
}
