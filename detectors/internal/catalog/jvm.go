package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	jvmWrapperRule = rule{
		ID: "jvm/wrapper", Tool: "Gradle and Maven", When: surface.Build,
		Doc: "The wrapper's script and jar run on every build and project import, and download the tool from the address in the " +
			"wrapper's properties. A change to the script, the jar or that address holds, as does dropping its checksum. " +
			"Another version at the same address is a notice.",
	}
	jvmConfigRule = rule{
		ID: "jvm/config", Tool: "Gradle and Maven", When: surface.Build,
		Doc: "Maven's core extensions, Gradle's init scripts, and flags that load an agent, name a program or set a proxy take " +
			"effect before any build file does. These hold. Memory sizes, module flags and an extension's version do not.",
	}
)

var jvmSurfaces = []*surface.Surface{
	{
		Rule: jvmWrapperRule, Paths: "**/gradle/wrapper/gradle-wrapper.properties **/.mvn/wrapper/maven-wrapper.properties", Format: tree.Properties,
		Keys: []key{
			{Match: "{distribution,wrapper}Url", Role: controls, Narrows: isWrapperBump},
			{Match: "*Sha256Sum", Role: controls, Narrows: func(c *surface.Change) bool { return c.New.Value().Value() != "" }},
			{Match: "{distribution,zipStore}{Base,Path}", Role: controls, If: isUnusualWrapperStore},
		},
	},
	{Rule: jvmWrapperRule, Paths: "**/gradle/wrapper/gradle-wrapper.jar **/.mvn/wrapper/maven-wrapper.jar", Format: tree.Opaque, Default: controls},
	{Rule: jvmWrapperRule, Paths: "**/{gradlew,gradlew.bat,mvnw,mvnw.cmd} **/.mvn/wrapper/*.java", Format: tree.Script, Default: controls},
	{Rule: jvmConfigRule, Paths: "**/.gradle/init{,.d/*}.gradle{,.kts}", Format: tree.Script, Default: command},
	{
		Rule: jvmConfigRule, Paths: "**/.mvn/extensions.xml", Format: tree.XML,
		Keys: []key{{Match: "*/extension/version", Role: notice}, {Match: "*/extension", Role: controls, Unit: "extension"}},
	},
	{
		Rule: jvmConfigRule, Paths: "**/.mvn/{jvm,maven}.config **/{.jvmopts,.sbtopts}", Format: tree.Lines, Prepare: underKey("flags"),
		Keys: []key{{Match: "flags", Role: controls, If: hasActingJVMFlag}},
	},
	{
		Rule: jvmConfigRule, Paths: "**/gradle.properties", Format: tree.Properties,
		Keys: []key{
			{Match: "*jvmargs *jvm.options", Role: controls, If: hasActingJVMFlag},
			{Match: "systemProp.*{proxy,ssl,repo}* org.gradle.java.{home,installations.paths}", Role: controls},
		},
	},
	{
		Rule: packageRegistryRule, Paths: "**/pom.xml **/{.mvn,.m2}/*settings*.xml", Format: tree.XML, Origins: registryOrigins,
		Keys: []key{
			{Match: "*/{,profiles/profile/}{repositories,pluginRepositories}/*/url", Role: controls, Narrows: isSourceRemoved},
			{Match: "settings/{mirrors,proxies}", Role: controls},
		},
	},
	{
		Rule: packageRegistryRule, Paths: "**/*.gradle{,.kts}", Format: tree.Script, Prepare: gradleAddresses,
		Keys: []key{{Match: "repository script", Role: allows}}, Refine: describeGradleAddress,
	},
}

var (
	wrapperVersion = clue.Pattern(`\d+(\.\d+)+(-(rc|milestone|alpha|beta)-?\d+)?(-bin|-all)?`)
	actingJVMFlag  = clue.Pattern(`(?i)agent|-XX:(On|Flags|VMOptions)|-Xrun|-Xboot|class\.?path|class\.loader|module-path|patch-module|proxy|ssl|repo|://|` +
		`exec|java\.(home|security|library)|maven\.(ext|home|conf)|(^|\s)(@|-(cp|jar|g?s|f|t)\b|--(global-)?settings|--file|--toolchains|[\w.-]+:[a-z][\w:.-]*(\s|$))`)
	gradleToken = clue.Pattern(`["'](\w+://[^"']*)["']|\b(?:repositories|maven|ivy)\b[\s({]|\bapply\b|[{}]`)
)

// isWrapperBump reports whether two addresses differ in no more than a version within their paths.
func isWrapperBump(c *surface.Change) bool {
	before, after := c.Old.Value().Value(), c.New.Value().Value()
	origin := lockfile.Origin(after)
	return origin != "" && origin == lockfile.Origin(before) &&
		wrapperVersion().ReplaceAllString(before, "\n") == wrapperVersion().ReplaceAllString(after, "\n")
}

// isUnusualWrapperStore matches a store that could be a folder of the project, with a ready-made tool in it.
func isUnusualWrapperStore(it *surface.Item) bool {
	return it.Node.Text != "GRADLE_USER_HOME" && it.Node.Text != "wrapper/dists"
}

func hasActingJVMFlag(it *surface.Item) bool {
	return it.Node.Kind == tree.String && actingJVMFlag().MatchString(it.Node.Text)
}

// gradleAddresses finds the repositories that a build script declares, and the scripts that it applies from the web.
func gradleAddresses(code *tree.Node) *tree.Node {
	repositories, scripts := &tree.Node{Kind: tree.List, Line: 1, Key: "repository"}, &tree.Node{Kind: tree.List, Line: 1, Key: "script"}
	depth := 0 // of braces, within a block of repositories
	for _, line := range code.Kids {
		var list *tree.Node
		for _, token := range gradleToken().FindAllStringSubmatch(line.Text, -1) {
			switch text := token[0]; {
			case token[1] != "":
				if depth > 0 {
					list = repositories
				}
				if list != nil {
					list.Kids = append(list.Kids, &tree.Node{Kind: tree.String, Line: line.Line, Text: token[1]})
				}
			case text == "apply":
				list = scripts
			case text == "}":
				depth = max(depth-1, 0)
			case strings.HasSuffix(text, "{") && (depth > 0 || text != "{" || list == repositories):
				depth++
			case text != "{":
				list = repositories
			}
		}
	}
	return &tree.Node{Kind: tree.Map, Line: 1, Kids: []*tree.Node{repositories, scripts}}
}

func describeGradleAddress(c *surface.Change) {
	verb := "the build uses the "
	if c.New == nil {
		verb = "the build no longer uses the "
	}
	c.Action, c.When = verb+c.Subject()+" "+surface.Quote(c.Item().Node.Text), surface.Build
}
