package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A fact is access that a job has, with each value that it rests on.
type fact struct {
	surface.Access
	// detail tells apart facts with one name: the event, or what an outsider's event puts at stake.
	detail  string
	places  []place
	exposes bool
	// starts is the job that a trigger starts, if that is in another workflow.
	starts *job
}

// codeInputs are inputs that an action evaluates, besides those that the catalog knows for commands and prompts.
const codeInputs = "script inlinescript code expression custom_payload item_exec"

// hazards returns each way in which a job runs what an outsider wrote.
func (m *Model) hazards(j *job) (facts []fact) {
	if m.flows.values == nil {
		m.flows = flows{map[place][]taint{}, map[place]*script{}, map[*job][]*surface.Item{}}
	}
	for _, step := range j.steps {
		run := m.takenAsCode(j, step)
		if step.Kid("run") != nil {
			run = append(run, m.scriptOf(j, step).run...)
		}
		// An expression in a script may also be seen where the script uses it.
		seen := map[taintSource]bool{}
		for _, t := range slices.Concat(run, m.checkedOut(j, step)) {
			if seen[t.taintSource] {
				continue
			}
			seen[t.taintSource] = true
			places := t.trail.places()
			found := fact{Access: surface.Access{Kind: t.kind, Name: t.name}, places: places}
			if m.spend(len(places)); t.kind == surface.Injection {
				facts = append(append(facts, found), m.whereWritten(j, found)...)
			} else {
				facts = append(facts, m.onEachEvent(j, step, found)...)
			}
		}
		facts = append(facts, m.checkedOutOnReview(j, step)...)
	}
	for _, d := range j.downloads {
		if d.from == ownRun || d.step == nil {
			continue
		}
		if runner := m.runnerOf(j, d); runner != nil {
			found := fact{Access: surface.Access{Kind: surface.UntrustedCode, Name: fetchedArtifacts}, places: []place{{j.file, d.step}, {j.file, runner}}}
			facts = append(facts, m.onEachEvent(j, d.step, found)...)
		}
	}
	return facts
}

const fetchedArtifacts = "artifacts"

// eventsWith has, for a part of the context, what the names of the events that fill it have in common.
var eventsWith = map[string]string{
	"issue": "issue", "comment": "comment", "review": "review", "discussion": "discussion", "answer": "discussion", "pages": "gollum",
	"pull_request": "pull_request", "head_ref": "pull_request", "forkee": "fork", "workflow_run": "workflow_run", "head_commit": "push", "commits": "push",
}

// whereWritten repeats an injection for each trigger by which an outsider supplies the text, so that a new trigger gains it.
func (m *Model) whereWritten(j *job, found fact) (facts []fact) {
	part, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(found.Name, "github."), "event."), ".")
	for _, s := range m.startsOf(j.file) {
		if strings.Contains(s.event(), eventsWith[part]) && m.isOutsiders(s) && m.spend(len(found.places)) {
			facts = append(facts, fact{Access: found.Access, detail: s.event(), places: slices.Concat(found.places, m.wayOf(s, j))})
		}
	}
	return facts
}

// checkedOutOnReview finds a checkout of the run's own commit on a review, where that is the pull request's merge.
func (m *Model) checkedOutOnReview(j *job, step *surface.Item) (facts []fact) {
	isOwnCommit := func(name, contexts string) bool {
		text := strings.Trim(input(step, name), "${} ")
		return text == "" || clue.Among(text, contexts)
	}
	if actionOf(step) != "actions/checkout" || !isOwnCommit("ref", "github.ref github.sha") || !isOwnCommit("repository", "github.repository") {
		return nil
	}
	for _, s := range m.startsOf(j.file) {
		if strings.HasPrefix(s.event(), "pull_request_review") {
			access := surface.Access{Kind: surface.UntrustedCode, Name: "a checkout on " + s.event()}
			facts = append(facts, fact{Access: access, places: append(m.wayOf(s, j), place{j.file, step})})
		}
	}
	return facts
}

// takenAsCode returns the text that is pasted into a step's script or prompt.
func (m *Model) takenAsCode(j *job, step *surface.Item) (found []taint) {
	isLocal := strings.HasPrefix(step.Text("uses"), "./") || strings.HasPrefix(step.Text("uses"), "$/")
	for _, value := range slices.Concat([]*surface.Item{step.Kid("run"), step.Kid("shell")}, step.Kid("with").Members()) {
		if value != nil && (value.Parent == step || !isLocal && (value.Role == surface.Command || value.Key.Verb != "" || clue.Among(strings.ToLower(value.Node.Key), codeInputs))) {
			found = append(found, m.taintsOf(j, value)...)
		}
	}
	script := field(step.Kid("with"), "script")
	if name := textExportedBy(script.Text()); name != "" {
		found = append(found, m.passing(place{j.file, script}, []taint{entering(surface.Injection, name, script)})...)
	}
	// Code in another language is not followed, so any variable that it reads may be what it exports.
	for _, code := range []*surface.Item{step.Kid("run"), script} {
		if clue.HasAny(code.Text(), "GITHUB_ENV exportVariable") && exportsByCode().MatchString(code.Text()) {
			for _, match := range readsVariable().FindAllStringSubmatch(code.Text(), -1) {
				found = append(found, m.passing(place{j.file, code}, m.variable(j, code, match[1]))...)
			}
		}
	}
	return slices.DeleteFunc(found, func(t taint) bool { return t.kind != surface.Injection })
}

const variableInCode = `(?:\b(?:environ(?:\.get)?|getenv|ENV(?:\.fetch)?|process\.env)[\[({]['"]?|\bprocess\.env\.)`

var (
	readsVariable = clue.Pattern(variableInCode + `(\w+)`)
	exportsByCode = clue.Pattern(variableInCode + `GITHUB_ENV|\bexportVariable\(`)
)

// checkedOut returns the names of an outsider's commit that a step hands to a checkout action.
func (m *Model) checkedOut(j *job, step *surface.Item) (found []taint) {
	action := actionOf(step)
	if !strings.Contains(action, "checkout") {
		return nil
	}
	for _, name := range []string{"ref", "repository"} {
		found = append(found, m.taintsOf(j, field(step.Kid("with"), name))...)
	}
	if checksOutPull().MatchString(action) {
		found = append(found, m.passing(place{j.file, step.Kid("uses")}, []taint{entering(surface.UntrustedCode, action, step)})...)
	}
	return slices.DeleteFunc(found, func(t taint) bool { return t.kind != surface.UntrustedCode })
}

var (
	checksOutPull = clue.Pattern(`\b(?:pr|pull-request)-checkout|checkout-(?:pr|pull-request)\b`)
	ofPullRequest = clue.Pattern(`github\.(?:head_ref|event\.(?:pull_request|number))\b`)
)

// onEachEvent repeats a fact for each trigger on which the code may be an outsider's.
func (m *Model) onEachEvent(j *job, step *surface.Item, found fact) (facts []fact) {
	// A context is empty on the events that do not have it.
	needs := ""
	text := found.Name
	if !strings.HasPrefix(text, "github.") {
		text = strings.Join(slices.Concat(step.Node.Strings(), j.item.Get("env").Strings()), " ")
		for _, at := range found.places {
			text += " " + at.item.Text()
		}
	}
	if ofPullRequest().MatchString(text) && !strings.Contains(text, "||") {
		needs = "pull_request_"
	} else if strings.HasPrefix(text, "github.event.workflow_run") {
		needs = "workflow_run"
	}
	for _, s := range m.startsOf(j.file) {
		// What no outsider can start builds none of their code, unless a person names it.
		isOwn := (s.event() == "workflow_run" || found.Name == fetchedArtifacts) && !m.isOutsiders(s)
		// A push has no pull request, unless the step names one by its number.
		isOwn = isOwn || s.event() == "push" && (!slices.Contains([]string{pullRefs, pullCommand, pullDiff}, found.Name) || ofPullRequest().MatchString(text))
		if !clue.Among(s.event(), "pull_request merge_group") && strings.HasPrefix(s.event(), needs) && !isOwn {
			facts = append(facts, fact{Access: found.Access, detail: s.event(), places: slices.Concat(found.places, m.wayOf(s, j))})
		}
	}
	return facts
}

// wayOf returns a trigger, and the calls through which it may start a job.
func (m *Model) wayOf(s start, j *job) []place {
	places := []place{{s.in, s.trigger}}
	for _, f := range m.entriesOf(j.file) {
		for _, c := range f.calls {
			if m.spend(1) && slices.Contains(m.entriesOf(c.from.file), s.in) {
				places = append(places, place{c.from.file, c.at.Kid("uses")})
			}
		}
	}
	return places
}

// runnerOf returns the first value after a download that may run what it brought, or nil.
func (m *Model) runnerOf(j *job, d download) *surface.Item {
	folder := path.Clean(strings.NewReplacer("${{ github.workspace }}", ".", "$GITHUB_WORKSPACE", ".").Replace(d.folder))
	isInside := func(name string) bool {
		if folder == "." {
			return !strings.HasPrefix(name, "/")
		}
		return slices.Contains(strings.Split(name, "/"), path.Base(folder))
	}
	for _, step := range j.steps[slices.Index(j.steps, d.step):] {
		if strings.HasPrefix(step.Text("uses"), "./") && isInside(step.Text("uses")) {
			return step.Kid("uses")
		}
		runs := false
		command.New(m.budget, command.Start{Dir: command.Absolute(command.Top, step.Text("working-directory")), Read: func(c *command.Call) command.Value {
			name := c.Words[0].Text
			switch {
			case c.Is(program.Interpreter) && c.Code().Place == command.InFile:
				name = c.Code().Text
			case c.Is(program.PackageManager | program.Make), clue.Among(strings.ReplaceAll(c.Name, " ", "+"), "pip uv+pip docker"),
				c.Name == "cat" && strings.Contains(step.Text("run"), "GITHUB_ENV"):
				if name = "."; folder != "." {
					name = append(slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return !isInside(arg) }), name)[0]
				}
			case !strings.Contains(name, "/"):
				return c.Printed()
			}
			runs = runs || isInside(strings.TrimPrefix(strings.TrimPrefix(command.Absolute(c.Dir(), name), command.Top), "/")) && (folder != "." || !path.IsAbs(name))
			return c.Printed()
		}}).Run(step.Text("run"), command.POSIX, 0)
		if runs {
			return step.Kid("run")
		}
	}
	return nil
}

// exposures returns, for each trigger that outsiders can fire, each secret and write permission of a job.
func (m *Model) exposures(j *job) (facts []fact) {
	for _, s := range m.startsOf(j.file) {
		if j.file.isAction() || !m.isOutsiders(s) {
			continue
		}
		way := m.wayOf(s, j)
		for _, g := range m.access(j) {
			if isAtStake(g.Access) && !j.file.inherits(g) && m.spend(len(way)) {
				access := surface.Access{Kind: surface.Trigger, Name: s.event()}
				facts = append(facts, fact{Access: access, detail: g.Name, places: append(j.placesOf(g), way...), exposes: true})
			}
		}
	}
	return facts
}

func isAtStake(a surface.Access) bool {
	return a.Kind == surface.Secret || a.Kind == surface.Permission && !onlyReads(a)
}

func (j *job) placesOf(g grant) []place { return []place{{j.file, g.item}} }
