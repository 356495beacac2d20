package reach

import (
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A tool loads files of a project without being told to. Lists are separated by spaces.
type tool struct {
	// names are those of its calls.
	names string
	// isRunner marks a task runner whose tasks are code. It is followed wherever code is.
	isRunner bool
	// only and unless are arguments with which it does, or does not, load anything.
	only, unless string
	// config is what fileFlags replace, and also is loaded either way. A name that ends in "." takes each of moduleExtensions.
	// A pattern that starts with "**" counts only where a config is.
	config, also        string
	fileFlags, dirFlags string
	// ends complete what fileFlags name, where that is a module or a folder.
	ends string
	// inOperand is set if an operand may be the project's folder, and upwards if it looks for its config in parent folders.
	inOperand, upwards bool
	// as is what its config is read as, if its name does not tell.
	as func(name string) *surface.Surface
}

const (
	moduleExtensions = "js mjs cjs ts mts cts"
	styleJSON        = ".postcssrc .postcssrc.json postcss.config.json "
	babelJSON        = ".babelrc .babelrc.json babel.config.json "
	// jsonConfigs name plugins and commands as their twins in JavaScript do.
	jsonConfigs      = styleJSON + babelJSON + "tsdown.config.json"
	styleConfigs     = styleJSON + ".postcssrc.yml .postcssrc.yaml postcss.config. .postcssrc. tailwind.config. "
	babelConfigs     = babelJSON + "babel.config. .babelrc. "
	viteConfigs      = styleConfigs + "svelte.config. uno.config. "
	rakeFiles        = "rakelib/*.rake lib/tasks/**/*.rake tasks/**/*.rake"
	sphinxExtensions = "_ext/**/*.py _exts/**/*.py _extensions/**/*.py ext/*.py extensions/*.py sphinxext/**/*.py"
	configFlag       = "-c --config"
)

var tools = []tool{
	// Task runners.
	{names: "rake", isRunner: true, config: "Rakefile Rakefile.rb", also: rakeFiles, fileFlags: "-f --rakefile", dirFlags: "-C --directory", upwards: true},
	{names: "rake", isRunner: true, fileFlags: "-R --rakelibdir --rakelib", ends: "/*.rake", dirFlags: "-C --directory"},
	{names: "rake", isRunner: true, fileFlags: "-r --require", ends: ".rb", dirFlags: "-C --directory"},
	{names: "rails", isRunner: true, unless: "test t test:system test:all server s console c generate g new", config: "Rakefile", also: rakeFiles, upwards: true},
	{names: "thor", isRunner: true, config: "Thorfile", also: "*.thor tasks/*.thor lib/tasks/**/*.thor", upwards: true},
	{names: "fastlane", isRunner: true, config: "fastlane/Fastfile .fastlane/Fastfile Fastfile", also: "fastlane/Pluginfile fastlane/actions/**/*.rb"},
	{names: "nox", isRunner: true, config: "noxfile.py", fileFlags: "-f --noxfile"},
	{names: "invoke inv", isRunner: true, config: "tasks.py tasks/__init__.py", dirFlags: "-r --search-root", upwards: true},
	{names: "invoke inv", isRunner: true, fileFlags: "-c --collection", ends: ".py /__init__.py", dirFlags: "-r --search-root"},
	{names: "fab", isRunner: true, config: "fabfile.py fabfile/__init__.py", dirFlags: "-r --search-root", upwards: true},
	{names: "doit", isRunner: true, config: "dodo.py", fileFlags: "-f --file", dirFlags: "-d --dir"},
	{names: "mage", isRunner: true, config: "magefile.go mage.go", also: "magefile_*.go magefiles/*.go", dirFlags: "-d"},
	{names: "gulp", isRunner: true, config: "gulpfile. gulpfile.babel.js gulpfile.js/index.js", fileFlags: "-f --gulpfile", dirFlags: "--cwd", upwards: true},
	{names: "grunt", isRunner: true, config: "Gruntfile.", fileFlags: "--gruntfile", upwards: true},

	// Bundlers and frameworks.
	{names: "vite", config: "vite.config.", also: viteConfigs, fileFlags: configFlag, inOperand: true},
	{names: "svelte-kit svelte-package", config: "svelte.config."},
	{names: "react-router remix", only: "build dev vite:build vite:dev", config: "vite.config.", also: viteConfigs + "react-router.config. remix.config.", fileFlags: configFlag},
	{names: "electron-vite", config: "electron.vite.config.", also: viteConfigs, fileFlags: configFlag},
	{names: "rolldown", config: "rolldown.config.", fileFlags: configFlag},
	{names: "rollup", config: "rollup.config.", fileFlags: configFlag},
	{names: "webpack webpack-cli webpack-dev-server", config: "webpack.config. webpack.config.babel.js", also: styleConfigs + babelConfigs, fileFlags: configFlag},
	{names: "rspack", config: "rspack.config.", also: styleConfigs, fileFlags: configFlag},
	{names: "rsbuild", config: "rsbuild.config.", also: styleConfigs, fileFlags: configFlag},
	{names: "rslib", config: "rslib.config.", fileFlags: configFlag},
	{names: "tsdown", config: "tsdown.config. tsdown.config.json", fileFlags: configFlag, upwards: true},
	{names: "tsdown", only: "--from-vite", config: "vite.config. vitest.config.", upwards: true},
	{names: "tsup tsup-node", config: "tsup.config.", also: styleConfigs, fileFlags: "--config", upwards: true},
	{names: "unbuild obuild", config: "build.config.", fileFlags: "--config", inOperand: true},
	{names: "next", unless: "telemetry info", config: "next.config.", also: styleConfigs + babelConfigs, inOperand: true},
	{names: "nuxt nuxi", config: "nuxt.config.", also: styleConfigs + "modules/*.ts modules/*/index.ts", dirFlags: "--cwd", inOperand: true},
	{names: "astro", config: "astro.config.", also: viteConfigs, fileFlags: "--config", dirFlags: "--root"},
	{names: "gatsby", config: "gatsby-config. gatsby-node.", also: styleConfigs},
	{names: "vue-cli-service", only: "build serve", config: "vue.config.", also: styleConfigs + babelConfigs},
	{names: "tailwindcss tailwind", config: "tailwind.config.", fileFlags: configFlag},
	{names: "tailwindcss tailwind", fileFlags: "-i --input", as: func(string) *surface.Surface { return stylesheet }},
	{names: "postcss", config: styleConfigs, dirFlags: "--config"},
	{names: "babel", config: babelConfigs, fileFlags: "--config-file"},

	// Sites and documentation.
	{names: "docusaurus", config: "docusaurus.config.", also: babelConfigs + "sidebars.", fileFlags: "--config", inOperand: true},
	{names: "vitepress", config: ".vitepress/config. .vitepress/config/index.", also: "vite.config. **/*.data. **/*.paths. " + styleConfigs, inOperand: true},
	{names: "vuepress", config: ".vuepress/config. vuepress.config.", fileFlags: configFlag, inOperand: true},
	{names: "storybook build-storybook", config: ".storybook/main.", also: "vite.config. " + styleConfigs},
	{names: "eleventy", config: "eleventy.config. .eleventy.js", fileFlags: "--config"},
	{names: "sphinx-build sphinx sphinx-autobuild sphinx-multiversion sphinx.cmd.build", config: "conf.py", also: sphinxExtensions, dirFlags: "-c --conf-dir", inOperand: true},
	{names: "mkdocs mike", config: "mkdocs.yml mkdocs.yaml", fileFlags: "-f -F --config-file", as: catalog.MkDocsConfig},
	{names: "jekyll", unless: "--safe", also: "_plugins/**/*.rb", dirFlags: "-s --source"},

	// Releases.
	{
		names: "semantic-release", config: "release.config. .releaserc. .releaserc .releaserc.json .releaserc.yml .releaserc.yaml",
		fileFlags: "-e --extends", as: catalog.ReleaseConfig,
	},
	{names: "release-it", config: ".release-it. .release-it.json .release-it.yml .release-it.yaml", fileFlags: configFlag, as: catalog.ReleaseConfig},
	{
		names: "electron-builder", config: "electron-builder. electron-builder.config. electron-builder.json electron-builder.yml electron-builder.yaml",
		fileFlags: configFlag, dirFlags: "--projectDir --project", as: catalog.ReleaseConfig,
	},
	{names: "changeset changesets", config: ".changeset/config.json", upwards: true, as: catalog.ReleaseConfig},
	{names: "nx", only: "release", config: "nx.json", upwards: true, as: catalog.ReleaseConfig},
	{names: "electron-forge", config: "forge.config."},
	{names: "danger", config: "dangerfile. Dangerfile", fileFlags: "-d --dangerfile"},

	// Native builds.
	{names: "cmake", unless: "--build --install -E -P --version", config: "CMakeLists.txt", also: "**/CMakeLists.txt **/*.cmake", dirFlags: "-S", inOperand: true},
	{names: "meson", unless: "test --version", config: "meson.build", also: "**/meson.build", inOperand: true},
	{names: "autoreconf autoconf aclocal autoheader automake", config: "configure.ac configure.in", also: "configure.ac **/*.m4", inOperand: true},
	{names: "autoreconf automake", config: "configure.ac configure.in", also: "**/Makefile.am", inOperand: true},
	{names: "scons", config: "SConstruct", also: "**/SConscript site_scons/**/*.py", fileFlags: "-f --file", dirFlags: "-C --directory"},
	{names: "build pyproject-build cibuildwheel", config: "setup.py", inOperand: true},
	{names: "uv pip", only: "build wheel . -e --editable", config: "setup.py", inOperand: true},
	{names: "hatch pdm", only: "build", config: "setup.py"},
	{names: "build pyproject-build cibuildwheel", config: "pyproject.toml", inOperand: true, as: catalog.ReleaseConfig},
	{names: "uv pip hatch pdm", only: "build wheel", config: "pyproject.toml", inOperand: true, as: catalog.ReleaseConfig},
	{names: "cibuildwheel", config: "pyproject.toml", fileFlags: "--config-file", inOperand: true, as: catalog.WheelConfig},
	{names: "rake", only: "compile", also: "ext/**/extconf.rb"},
}

var toolsByName = sync.OnceValue(func() map[string][]*tool {
	index := map[string][]*tool{}
	for i := range tools {
		for name := range strings.FieldsSeq(tools[i].names) {
			index[name] = append(index[name], &tools[i])
		}
	}
	return index
})
