package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A download takes the artifacts whose names its pattern may match.
type download struct {
	pattern string
	from    runs
	// step is nil if the download is in a file that the job runs, or is only suspected.
	step *surface.Item
	// folder is where it lands, from the workspace.
	folder string
}

// runs says whose artifacts a download can take.
type runs uint8

const (
	ownRun runs = iota
	// triggeringRun is the one whose end started a workflow_run.
	triggeringRun
	anyRun
)

var (
	artifactRequest = clue.Pattern(`(?i)\bgh\W+(?:\S+\s+){0,2}run\b.*\bdownload\b|\brun\W{1,6}download\b|(?:actions/(?:runs/.*/)?|\bapi\b.*/)artifacts|(?:download|upload|list\w*)Artifact|actions/artifact\b|artifacts_url|archive_download_url|\bnightly\.link/`)
	runDownload     = clue.Pattern(`\bgh\s+run\s+download\b((?:\\\n|\$\{\{.*?\}\}|[^\n;&|])*)`)
	patternSyntax   = clue.Pattern(`\$\{\{.*?\}\}|\$\{?\w+\}?|\{.*\}|\[.*\]|[@+!?*$]?\(.*\)|\?|^!.*`)
)

// MayFetchArtifacts reports whether a script, in any language, asks GitHub for artifacts.
func MayFetchArtifacts(script string) bool {
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		if clue.HasAny(line, "rtifact download nightly.link") && clue.HasAnyFold(line, "run api actions/ loadartifact list _url nightly.link") && artifactRequest().MatchString(line) {
			return true
		}
	}
	return false
}

// readArtifacts records what a step may upload and download.
func (b *body) readArtifacts(step *surface.Item) {
	action := actionOf(step)
	if action != "" {
		b.actions = append(b.actions, action)
	}
	names := func(otherwise string, inputs ...string) (patterns []string) {
		for _, name := range inputs {
			if text := input(step, name); text != "" {
				patterns = append(patterns, valuesIn(b.item, strings.ToLower(strings.TrimSpace(text)))...)
				// An expression may come to nothing, as if the input were not given.
				if parts := expression.Parse(strings.TrimSpace(text)); len(parts) == 1 && parts[0].IsExpression {
					patterns = append(patterns, otherwise)
				}
			}
		}
		if len(patterns) == 0 {
			return []string{otherwise}
		}
		return patterns
	}
	take := func(from runs, folder string, patterns ...string) {
		if from == anyRun && slices.ContainsFunc(step.Node.Strings(), func(text string) bool {
			return strings.Contains(text, "workflow_run.id") && !strings.Contains(text, "||")
		}) {
			from = triggeringRun
		}
		for _, pattern := range patterns {
			b.downloads = append(b.downloads, download{patternSyntax().ReplaceAllString(pattern, expression.Any), from, step, folder})
		}
	}
	switch script := step.Text("run") + input(step, "script"); {
	case action == "actions/upload-artifact" && input(step, "archive") == "":
		b.uploads = append(b.uploads, names("artifact", "name")...)
	case action == "actions/upload-pages-artifact":
		b.uploads = append(b.uploads, names("github-pages", "name")...)
	case action == "actions/upload-artifact/merge":
		b.uploads = append(b.uploads, names("merged-artifacts", "name")...)
		take(ownRun, "", names(expression.Any, "pattern")...)
	case action == "actions/deploy-pages":
		take(ownRun, "", names("github-pages", "artifact_name")...)
	case input(step, "artifact-ids") != "" && input(step, "run-id") == "":
		take(ownRun, input(step, "path"), expression.Any)
	case action == "actions/download-artifact" && input(step, "run-id") == "":
		take(ownRun, input(step, "path"), names(expression.Any, "name", "pattern")...)
	case strings.Contains(action, "download") && strings.Contains(action, "artifact") && input(step, "name_is_regexp") == "":
		take(anyRun, input(step, "path"), names(expression.Any, "name", "pattern")...)
	case strings.Contains(action, "upload") && strings.Contains(action, "artifact"):
		b.uploads = append(b.uploads, expression.Any)
	case strings.Contains(action, "artifact") || hasArtifactInput(step):
		b.uploads = append(b.uploads, expression.Any)
		take(anyRun, input(step, "path"), expression.Any)
	case MayFetchArtifacts(script):
		for _, line := range runDownload().FindAllStringSubmatch(script, -1) {
			words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", "\\\n", " ").Replace(patternSyntax().ReplaceAllString(line[1], expression.Any)))
			flags := command.AllFlags(words, "-n --name -p --pattern -D --dir -R --repo")
			patterns, folder := flags.Values("-n --name -p --pattern"), cmp.Or(flags.Values("-D --dir")...)
			take(anyRun, folder, strings.Split(strings.ToLower(strings.Join(patterns, ",")+openEnd(flags, line[1])), ",")...)
		}
		if MayFetchArtifacts(runDownload().ReplaceAllString(script, "")) {
			b.uploads = append(b.uploads, expression.Any)
			take(anyRun, "", expression.Any)
		}
	case action != "" && !strings.HasPrefix(action, "actions/"):
		b.suspectDownload(step)
	}
}

// suspectDownload records that an action or a workflow which is told of another run may take its artifacts.
func (b *body) suspectDownload(user *surface.Item) {
	for _, in := range user.Kid("with").Members() {
		switch text := in.Node.Text; {
		case strings.Contains(text, "workflow_run.id") && !strings.Contains(text, "||"):
			b.downloads = append(b.downloads, download{pattern: expression.Any, from: triggeringRun})
		case clue.HasAnyFold(in.Node.Key, "run-id run_id runid") && !strings.Contains(text, "github.run_id"):
			b.downloads = append(b.downloads, download{pattern: expression.Any, from: anyRun})
		}
	}
}

// openEnd returns a pattern for everything, if the flags of `gh run download` may not be all that it takes.
func openEnd(flags command.Arguments, line string) string {
	if !flags.Has("-n --name -p --pattern") || len(flags.Operands) > 1 || strings.Contains(line, "@") {
		return "," + expression.Any
	}
	return ""
}

func hasArtifactInput(step *surface.Item) bool {
	return slices.ContainsFunc(step.Kid("with").Members(), func(in *surface.Item) bool {
		key := strings.ToLower(in.Node.Key)
		return strings.Contains(key, "artifact") && (strings.Contains(key, "name") || key == "artifact") || strings.Contains(in.Node.Text, "-artifact@")
	})
}

// mayBeEqual reports whether one text can match two patterns.
func mayBeEqual(a, b string) bool {
	startA, _, isWildA := strings.Cut(a, expression.Any)
	startB, _, isWildB := strings.Cut(b, expression.Any)
	if !isWildA || !isWildB {
		return glob.Name(a, b) || glob.Name(b, a)
	}
	endA, endB := a[strings.LastIndex(a, expression.Any)+1:], b[strings.LastIndex(b, expression.Any)+1:]
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

// vendorsSources returns the jobs from which an action that ships something may take it unseen: those that
// the job waits for, and that use another action of the same owner, as one to build goes with one to publish.
// One of a repository's many actions is likely to be composite, and so to make a download that the job lacks.
// Under workflow_run, any of them can read from the event which run to take from.
func (m *Model) vendorsSources(j *job) (sources []*job) {
	for _, action := range m.actionsOf(j) {
		owner, name, _ := strings.Cut(action, "/")
		if clue.Among(owner, ownActions) || !clue.HasAny(name, "publish release deploy restore download") {
			continue
		}
		for _, earlier := range closure(m, j, m.awaitedBy)[1:] {
			mayDownload := strings.Contains(name, "/") || slices.Contains(j.file.watched, earlier.file)
			takesUnseen := mayDownload && len(m.downloadsOf(j)) == 0 && len(m.uploadsOf(earlier)) > 0
			if takesUnseen || slices.ContainsFunc(m.actionsOf(earlier), func(other string) bool { return other != action && strings.HasPrefix(other, owner+"/") }) {
				sources = append(sources, earlier)
			}
		}
	}
	return sources
}

// unseenUploaders returns the awaited jobs that may upload what a download takes, with no step that says so.
func (m *Model) unseenUploaders(j *job, d download, isExplained bool) (sources []*job) {
	isByName := !strings.Contains(d.pattern, expression.Any)
	if isExplained && isByName {
		return nil
	}
	for _, earlier := range closure(m, j, m.awaitedBy)[1:] {
		mayUpload := func(action string) bool {
			owner, name, _ := strings.Cut(action, "/")
			return !clue.Among(owner, ownActions) && (clue.HasAny(name, "build sbom package retry") || !isExplained && len(earlier.uploads) == 0)
		}
		if m.mayTake(j, d.from, earlier) && (!isExplained && d.pattern == expression.Any || slices.ContainsFunc(m.actionsOf(earlier), mayUpload)) {
			sources = append(sources, earlier)
		}
	}
	return sources
}

// ownActions are the owners of those whose uploads and downloads are seen: GitHub, and the repository.
const ownActions = "actions . $"

// actionsOf names those that a job uses, also within its local actions.
func (m *Model) actionsOf(j *job) (names []string) {
	for _, part := range m.withActions(j) {
		m.spend(len(part.actions) / itemsPerStep)
		names = append(names, part.actions...)
	}
	return names
}
