package gain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Files that are judged as a whole, such as a Dockerfile or a Jenkinsfile, have no keys, and so are read by patterns.

// The second of the three groups of this, and of a library and a time-out, is the value. In a program's meaning, a NUL parts the tokens.
var baseImage = clue.Pattern(`(?m)^(FROM (?:--platform=\S+ )?)([\w./:@-]+)((?: [aA][sS] [\w.-]+)?)$`)

// codePipelines has, by rule, how a pipeline that is code spells its parts.
var codePipelines = map[string]struct {
	library, timeOut func() *regexp.Regexp
	stages           func(*surface.Item) []string
}{
	"ci/jenkins": {
		library: clue.Pattern(`(\b[Ll]ibrary\W+)([\w./-]+@[\w.-]+)(['"])`),
		timeOut: clue.Pattern(`(\btimeout\x00\(\x00(?:time\x00:\x00)?)(\d+)(\x00[,)])`),
		stages:  matching(`\b(stage)\s*\(`),
	},
}

// extentInCode says how little an edit to such a file does.
func extentInCode(f File, c *surface.Change) surface.Extent {
	isNewer := func(before, after string) bool { return isUpgrade(imageNamed(before)[0], imageNamed(after)[0]) }
	switch pipeline, isPipeline := codePipelines[f.ID]; {
	case c.Old == nil || c.New == nil:
	case f.Format == tree.Script && differsOnlyIn(c, baseImage(), isNewer), isPipeline && differsOnlyIn(c, pipeline.library(), isNewer):
		return surface.NewerVersion
	case isPipeline && differsOnlyIn(c, pipeline.timeOut(), func(_, _ string) bool { return true }):
		return surface.Inert
	}
	return surface.AnyEffect
}

// installsNewer reports whether a command differs only by newer versions of the tools that it installs.
func installsNewer(c *surface.Change) bool {
	if c.Old == nil || c.New == nil || c.New.Role != surface.Command || !clue.HasAny(c.New.Node.Text, "@ =") {
		return false
	}
	isNewer := func(before, after string) bool {
		had, has := packageNamed(toolchain, before)[0], packageNamed(toolchain, after)[0]
		isAsFirm := strings.Count(after, ".") >= strings.Count(before, ".") && strings.Contains(after, "==") == strings.Contains(before, "==")
		return isAsFirm && !isCommit(has.Version) && isUpgrade(had, has)
	}
	// In a command that downloads nothing, a variable may have the version of anything.
	return differsOnlyIn(c, installedTool(), isNewer) || clue.HasAny(c.New.Node.Text, "curl wget") &&
		differsOnlyIn(c, versionVariable(), func(before, after string) bool { return isNewer("tool@"+before, "tool@"+after) })
}

// differsOnlyIn reports whether two versions of code differ by the values that a pattern finds alone, and each in a mild way.
func differsOnlyIn(c *surface.Change, pattern *regexp.Regexp, isMild func(before, after string) bool) bool {
	before, after := c.Old.Node.Text, c.New.Node.Text
	had, has := pattern.FindAllStringSubmatch(before, -1), pattern.FindAllStringSubmatch(after, -1)
	return len(had) > 0 && slices.EqualFunc(had, has, func(a, b []string) bool { return a[2] == b[2] || isMild(a[2], b[2]) }) &&
		pattern.ReplaceAllString(before, "$1\x00$3") == pattern.ReplaceAllString(after, "$1\x00$3")
}

// baseImages returns those that a version of a Dockerfile builds on, and nothing for any other file.
func baseImages(f File, version *surface.Item) (found []Outside) {
	if f.Format != tree.Script || !clue.HasAnyFold(path.Base(f.Path), "dockerfile containerfile") {
		return nil
	}
	isStage := map[string]bool{"scratch": true}
	for _, step := range tree.Instructions(version.Text()) {
		if step.Name != "FROM" || len(step.Words) == 0 {
			continue
		}
		if o := imageNamed(step.Words[0])[0]; !isStage[strings.ToLower(step.Words[0])] && !strings.Contains(o.Name, "$") {
			found = append(found, o)
		}
		if _, stage, isNamed := strings.Cut(strings.ToLower(strings.Join(step.Words, " ")), " as "); isNamed {
			isStage[stage] = true
		}
	}
	return found
}

// matching reads the first group of a pattern, anywhere in the code.
func matching(pattern string) func(*surface.Item) []string {
	search := clue.Pattern(pattern)
	return func(it *surface.Item) (names []string) {
		for _, match := range search().FindAllStringSubmatch(strings.Join(it.Node.Strings(), "\n"), -1) {
			names = append(names, clue.Squeeze(match[1]))
		}
		return names
	}
}

// inCode is matching for the addresses of outside code.
func inCode(pattern string) func(*surface.Item) []Outside {
	read := matching(pattern)
	return func(it *surface.Item) (found []Outside) {
		for _, address := range read(it) {
			found = append(found, cutLast(surface.Source, withoutScheme(address), "@")...)
		}
		return found
	}
}

// losesStage reports whether an edit takes a stage out of such a pipeline, and so perhaps a guard along with what it guarded.
func losesStage(f File, c *surface.Change) bool {
	stages := codePipelines[f.ID].stages
	return stages != nil && c.Old != nil && c.New != nil && len(stages(c.New)) < len(stages(c.Old))
}
