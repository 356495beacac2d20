package actions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A script is what the commands of a step do with what an outsider wrote.
type script struct {
	// run has the taints that it runs, or checks out.
	run                []taint
	outputs, variables assignments
}

// assignments has the taints of each name that a script sets, in lower case. "*" stands for a name that is not known.
type assignments map[string][]taint

func (a assignments) named(name string) (found []taint) {
	if name != "*" {
		return slices.Concat(a[strings.ToLower(name)], a["*"])
	}
	for _, taints := range a {
		found = append(found, taints...)
	}
	return found
}

// A scriptReader follows taints through the shell front end, as marks within its words.
type scriptReader struct {
	*Model
	*script
	job    *job
	at     place
	marked [][]taint
}

const (
	markPrefix = "holdgate_mark_"
	// These name the ways to a pull request's code that need no context.
	pullRefs    = "refs/pull"
	pullCommand = "gh pr checkout"
	pullDiff    = "gh pr diff"
)

var (
	mark            = clue.Pattern(markPrefix + `(\d+)_`)
	markedWord      = clue.Pattern(`\w*` + markPrefix + `\d+_`)
	textField       = clue.Pattern(`\b(?:title|body|message|headRefName|head\.ref|head_branch)\b`)
	pullRef         = clue.Pattern(`(?:^|[/+ '=])pull/.*/(?:head|merge)\b`)
	fetchesCode     = clue.Pattern(`repo clone|/(?:tarball|zipball|archive)/|\| *git (?:am|apply)\b`)
	assignmentStart = clue.Pattern(`^([\w-]+)(?:=|<<)`)
)

// fetchesOutsiders reports whether a script may get at an outsider's text or code with no expression to hand it over.
func fetchesOutsiders(script string) bool {
	return slices.ContainsFunc([]string{"GITHUB_HEAD_REF", "GITHUB_EVENT_PATH", " pr ", " issue ", " api ", "pull/", "git log", " log ", "git show"}, func(hint string) bool {
		return strings.Contains(script, hint)
	})
}

// scriptOf reads the `run` of a step.
func (m *Model) scriptOf(j *job, step *surface.Item) *script {
	source := step.Kid("run")
	at := place{j.file, source}
	if known := m.flows.scripts[at]; known != nil {
		return known
	}
	r := &scriptReader{Model: m, script: &script{outputs: assignments{}, variables: assignments{}}, job: j, at: at}
	m.flows.scripts[at] = r.script
	if len(m.taintsOf(j, source)) == 0 && len(m.variable(j, step, "*")) == 0 && !fetchesOutsiders(source.Text()) {
		return r.script
	}
	var text strings.Builder
	for _, part := range expression.Parse(source.Text()) {
		if !part.IsExpression {
			text.WriteString(part.Source)
			continue
		}
		var taints []taint
		for _, reference := range (expression.Text{part}).References() {
			if reference.Flows {
				taints = append(taints, m.resolve(j, source, reference.Path)...)
			}
			if name, ok := strings.CutPrefix(reference.Path, "github."); ok && clue.Among(name, "env output path") {
				text.WriteString("GITHUB_" + strings.ToUpper(name))
			}
		}
		text.WriteString(r.mark(taints))
	}
	dialect := append(catalog.WindowsDialects(j.file.path, source), command.POSIX)[0]
	command.New(m.budget, command.Start{Read: r.call, Variable: r.variable}).Run(text.String(), dialect, 0)
	r.run = m.passing(at, r.run)
	return r.script
}

func (r *scriptReader) mark(taints []taint) string {
	r.marked = append(r.marked, taints)
	return markPrefix + strconv.Itoa(len(r.marked)-1) + "_"
}

// taintsIn returns those of a kind, or of any for "", whose marks are in the texts.
func (r *scriptReader) taintsIn(kind surface.AccessKind, texts ...string) (found []taint) {
	for _, text := range texts {
		if !strings.Contains(text, markPrefix) {
			continue
		}
		for _, match := range mark().FindAllStringSubmatch(text, -1) {
			if index, err := strconv.Atoi(match[1]); err == nil && index < len(r.marked) && r.spend(len(r.marked[index])) {
				found = append(found, r.marked[index]...)
			}
		}
	}
	return slices.DeleteFunc(found, func(t taint) bool { return kind != "" && t.kind != kind })
}

func (r *scriptReader) variable(name string, value command.Value) command.Value {
	if slices.ContainsFunc(value.Texts, func(text string) bool { return text != "" && text != command.Unknown }) {
		return value
	}
	taints := r.Model.variable(r.job, r.at.item, name)
	if strings.EqualFold(name, "GITHUB_HEAD_REF") {
		taints = r.resolve(r.job, r.at.item, "github.head_ref")
	}
	return command.Known(strings.ToUpper(name) + r.mark(taints))
}

// call returns what a program prints, as far as that has marks.
func (r *scriptReader) call(c *command.Call) command.Value {
	line, given := strings.Join(c.Args, " "), slices.Concat(c.Args, c.Input.Texts)
	if strings.HasPrefix(c.Name, markPrefix) || markedWord().FindString(c.Words[0].Text) == c.Words[0].Text {
		r.run = append(r.run, r.taintsIn(surface.Injection, c.Words[0].Text)...)
	}
	switch {
	case strings.HasPrefix(line, "::set-output name="):
		r.assign(r.outputs, []string{strings.Replace(strings.TrimPrefix(line, "::set-output name="), "::", "=", 1)})
	case strings.Contains(line, "GITHUB_OUTPUT"):
		r.assign(r.outputs, given)
	case strings.Contains(line, "GITHUB_ENV"), strings.Contains(line, "GITHUB_PATH"):
		r.assign(r.variables, given)
		r.run = append(r.run, r.taintsIn(surface.Injection, given...)...)
	case clue.Among(c.Name, "eval iex invoke-expression ssh") || c.Is(program.Agent):
		r.run = append(r.run, r.taintsIn(surface.Injection, given...)...)
	case c.Is(program.Interpreter):
		if code := c.Code(); code.Place == command.InArgument {
			r.run = append(r.run, r.taintsIn(surface.Injection, code.Text)...)
		} else if code.Place == command.InInput {
			r.run = append(r.run, r.taintsIn(surface.Injection, c.Input.Texts...)...)
		}
	case (c.Name == "gh" || c.Name == "hub") && strings.Contains(line, "pr checkout"):
		r.run = append(r.run, entering(surface.UntrustedCode, pullCommand, r.at.item))
	case (c.Name == "patch" || c.Name == "git" && slices.Contains(c.Args, "apply")) && strings.Contains(r.at.item.Text(), " pr diff"):
		r.run = append(r.run, entering(surface.UntrustedCode, pullDiff, r.at.item))
	case c.Name == "git" && printsCommitText(c.Args):
		text := r.mark([]taint{entering(surface.Injection, "a commit's text from git", r.at.item)})
		if onelineLog().MatchString(line) && onelineFlag().MatchString(line) {
			text = afterID + text
		}
		return command.Known(text)
	case len(c.Input.Texts) == 1 && logLines().MatchString(c.Input.Texts[0]) && firstColumn().MatchString(c.Name+"|"+strings.Join(c.Args, "|")):
		// Only the ids are left.
	case (c.Name == "gh" || c.Is(program.Downloader)) && fetchesCode().MatchString(r.at.item.Text()), c.Name == "pip", c.Name == "uv pip",
		c.Name == "git" && slices.ContainsFunc(c.Args, func(word string) bool { return clue.Among(word, gitCheckouts) }),
		c.Name == "git" && slices.Contains(c.Args, "fetch") && r.checksOutLater():
		if r.run = append(r.run, r.taintsIn(surface.UntrustedCode, c.Args...)...); pullRef().MatchString(line) {
			r.run = append(r.run, entering(surface.UntrustedCode, pullRefs, r.at.item))
		}
	case c.Name == "gh" && clue.Among(strings.SplitN(line, " ", 2)[0], "pr issue api"), strings.Contains(line, "GITHUB_EVENT_PATH"):
		return command.Known(r.mark(r.fetched(c, line)))
	case c.Name == "echo" || c.Name == "printf" || c.Name == "write-output":
		return command.Known(strings.Join(command.LeadingFlags(c.Args, "").Operands, " "))
	case c.Name == "cat" && len(c.Args) == 0:
		return c.Input
	case c.Is(program.Filter|program.Decoder) && c.Name != "wc" && (c.Name != "grep" || !slices.Contains(c.Args, "-c")):
		return command.Known(r.mark(append(r.taintsIn("", given...), r.fetchedFromEvent(c, line)...)))
	}
	return command.Value{}
}

var commitText = clue.Pattern(`%[-+ ]?(?:[Bbs]|[ac][nNeE])|^(?:oneline|short|medium|full|fuller|reference|email|raw)$`)

// afterID stands before the mark of lines that each start with a commit's id.
const afterID = "ID_"

var (
	onelineLog  = clue.Pattern(`^log(?: (?:-n|-n?\d+|--max-count=\d+|--no-merges|--first-parent|--reverse|--oneline|--(?:pretty|format)=oneline|\w[\w./~^-]*))+$`)
	onelineFlag = clue.Pattern(` --(?:\w+=)?oneline\b`)
	logLines    = clue.Pattern(`^` + afterID + markPrefix + `\d+_$`)
	firstColumn = clue.Pattern(`^(?:cut\|-[bc]\|?1?-[1-7]|head\|-c\|?[1-7]|cut\|-d\|? \|-f\|?1|cut\|-f\|?1\|-d\|? |awk\|\{ *print \$1 *\})$`)
)

// printsCommitText reports whether git's arguments have it print a commit's message, or a name that its author chose.
func printsCommitText(args []string) bool {
	line := command.AllFlags(args, "-C -c")
	if len(line.Operands) == 0 || !clue.Among(line.Operands[0], "log show") {
		return false
	}
	formats := line.Values("--format --pretty")
	return len(formats) == 0 && line.Operands[0] == "log" || slices.ContainsFunc(formats, commitText().MatchString)
}

// gitCheckouts are the subcommands that put a commit's files on the disk.
const gitCheckouts = "checkout switch pull merge rebase reset cherry-pick worktree clone restore"

var gitCheckout = clue.Pattern(`\bgit\b.*\b(?:` + strings.ReplaceAll(gitCheckouts, " ", "|") + `)\s`)

func (r *scriptReader) checksOutLater() bool {
	later := r.job.steps[slices.Index(r.job.steps, r.at.item.Parent):]
	return r.spend(len(later)) && slices.ContainsFunc(later, func(step *surface.Item) bool { return gitCheckout().MatchString(step.Text("run")) })
}

// fetched returns the taints of what a call picks out of GitHub's API, or out of the event.
func (r *scriptReader) fetched(c *command.Call, line string) (found []taint) {
	if slices.ContainsFunc(c.Args, func(word string) bool { return clue.Among(word, "create edit comment -f -F -X") }) {
		return nil
	}
	// A variable's name says nothing of what is fetched.
	line = markedWord().ReplaceAllString(line, "")
	if name := textField().FindString(line); name != "" {
		found = append(found, entering(surface.Injection, name+" from "+c.Name, r.at.item))
	}
	if name := namesHead().FindString(line); name != "" {
		found = append(found, entering(surface.UntrustedCode, name+" from "+c.Name, r.at.item))
	}
	return found
}

// fetchedFromEvent is fetched for a jq that reads what an earlier call fetched.
func (r *scriptReader) fetchedFromEvent(c *command.Call, line string) []taint {
	if c.Name != "jq" || !fetchesOutsiders(r.at.item.Text()) {
		return nil
	}
	return r.fetched(c, line)
}

// assign reads lines of NAME=value, and of NAME<<END with the lines that follow.
func (r *scriptReader) assign(to assignments, texts []string) {
	for _, text := range texts {
		name := "*"
		for line := range strings.Lines(text) {
			if start := assignmentStart().FindStringSubmatch(line); start != nil {
				name = strings.ToLower(start[1])
			}
			taints := r.taintsIn("", line)
			if pullRef().MatchString(line) {
				taints = append(taints, entering(surface.UntrustedCode, pullRefs, r.at.item))
			}
			to[name] = append(to[name], r.passing(r.at, taints)...)
		}
	}
}
