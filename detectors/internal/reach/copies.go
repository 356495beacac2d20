package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// runContent reaches the files whose content stands in text that a shell is to run.
func (w *walker) runContent(from trail, c *command.Call, text string) {
	for _, file := range command.ContentOf(text) {
		w.execute(from, c, file, nil, byShell)
	}
}

// install notes a copy, and reaches a file that is put where programs are started from.
func (w *walker) install(from trail, c *command.Call) {
	operands := command.AllFlags(c.Args, "-m -o -g").Operands
	if len(operands) < 2 {
		return
	}
	w.noteCopy(from, c, operands)
	if destination := operands[len(operands)-1] + "/"; strings.Contains(destination, "/bin/") || strings.Contains(destination, "/hooks/") {
		for _, source := range operands[:len(operands)-1] {
			w.execute(from, c, source, nil, byInterpreter)
		}
	}
}

// noteCopy takes the last operand for a file or a folder, here or on another host.
func (w *walker) noteCopy(from trail, c *command.Call, operands []string) {
	for i := 1; i < len(operands); i++ {
		source, destination := operands[i-1], operands[len(operands)-1]
		destination = destination[strings.LastIndexByte(destination, ':')+1:]
		copied := writing{text: command.Content(command.Absolute(c.Dir(), source))}
		if mayCopyFolder(c) {
			copied.folderCopiedBy = c.Pipeline
		}
		if folder, name := path.Split(source); strings.Contains(name, "*") {
			w.noteWritten(from, c.Dir(), destination, writing{command.Content(command.Absolute(c.Dir(), folder)), c.Pipeline, name})
		}
		// The top is always there, so it takes a folder's entries only if the source says so.
		if command.Absolute(c.Dir(), destination) != command.Top || strings.HasSuffix(source, "/") {
			w.noteWritten(from, c.Dir(), destination, copied)
		}
		w.noteWritten(from, c.Dir(), path.Join(destination, path.Base(source)), copied)
	}
}

func mayCopyFolder(c *command.Call) bool {
	return c.Name != "cp" && c.Name != "install" || c.Dialect != command.POSIX ||
		slices.ContainsFunc(c.Args, func(arg string) bool {
			return arg == command.Unknown || arg != "" && arg[0] == '-' && strings.ContainsAny(arg, "rRas")
		})
}

// A job is one of a surface, or a surface without jobs.
type job struct{ surface, id string }

func (t trail) job() job { return job{t.origin.Path, t.origin.Job} }

// write notes what a redirection puts in a file.
func (w *walker) write(from trail, c *command.Call) {
	for _, name := range command.AllFlags(c.Args, "").Operands {
		if name != command.JobVariables && name != command.StepOutputs {
			for _, text := range w.input(c) {
				w.noteWritten(from, c.Dir(), name, writing{text: text})
			}
			continue
		}
		for _, text := range c.Input.Texts {
			if name == command.StepOutputs {
				w.pass(from, "steps."+from.step+".outputs.", text)
				continue
			}
			// A file that is a job's variables may set any, such as NODE_OPTIONS.
			if sources := command.ContentOf(text); len(sources) == 1 && text == command.Content(sources[0]) && w.longValue == "" {
				w.deeper(from, intoCode, func() { w.open(from, command.Top, sources[0], catalog.Loaded(sources[0])) })
			}
			w.pass(from, "", text)
		}
	}
}

// noteFiltered remembers the file that a call prints some form of.
func (w *walker) noteFiltered(c *command.Call) {
	if len(c.Args) == 0 {
		return
	}
	last := c.Args[len(c.Args)-1]
	switch c.Name {
	case "sed", "awk", "head", "tail", "m4":
		w.filtered.pipeline, w.filtered.file = c.Pipeline, command.Absolute(c.Dir(), last)
	case "git":
		if _, file, ok := strings.Cut(last, ":"); ok && c.Args[0] == "show" {
			w.filtered.pipeline, w.filtered.file = c.Pipeline, absolute(file)
		}
	}
}

// input returns the texts that a call may read, with the file that an earlier part of its pipeline filters.
func (w *walker) input(c *command.Call) []string {
	if w.filtered.pipeline != c.Pipeline || c.Pipeline == "" {
		return c.Input.Texts
	}
	return append(slices.Clip(c.Input.Texts), command.Content(w.filtered.file))
}

// A writing is a text that is put in a file.
type writing struct {
	text string
	// folderCopiedBy is the text of the command, if that may copy a whole folder.
	folderCopiedBy string
	// entries is the wildcard, if only some of the folder is copied.
	entries string
}

// sourceOf returns where a path below a folder comes from, if this is a copy to that folder. A name passes only once through
// the copies with one key. Those that a command makes into a parent share theirs, as they would lead to ever longer names.
func (copied writing) sourceOf(folder, below string) (source, key string) {
	sources := command.ContentOf(copied.text)
	entry, _, _ := strings.Cut(below[1:], "/")
	switch {
	case copied.folderCopiedBy == "" || len(sources) != 1:
	case copied.entries != "" && !isPattern(command.Pattern(entry)) && !glob.Name(command.Pattern(copied.entries), entry):
	case strings.HasPrefix(sources[0], folder+"/"):
		return sources[0] + below, copied.folderCopiedBy
	default:
		return sources[0] + below, copied.text + folder
	}
	return "", ""
}

// A writingAt is a writing of one job, in one file.
type writingAt struct {
	job
	name string
	writing
}

func (w *walker) noteWritten(from trail, dir, name string, written writing) {
	if !strings.Contains(written.text, "/") {
		return
	}
	at := writingAt{from.job(), command.Absolute(dir, name), written}
	if w.spend(len(at.text)/bytesPerStep/matchesPerStep) && !w.isWritten[at] && w.tree.Spend(limit.ExpandedText, 2*mapEntrySize+len(at.name)+len(at.text)) {
		if w.written[at.job] == nil {
			w.written[at.job] = map[string][]writing{}
		}
		w.isWritten[at], w.written[at.job][at.name] = true, append(w.written[at.job][at.name], written)
	}
}

// whenWritten calls follow with each text that the job puts in a file. It waits for the scripts that may yet write there.
func (w *walker) whenWritten(from trail, dir, name string, follow func(next trail, text string)) {
	isContent := command.ContentOf(name) != nil
	name = command.Absolute(dir, name)
	own, isOwn := strings.CutPrefix(name, command.Top+"/")
	// Most names are of a script that is there, or of one that would be.
	if isContent || w.written[from.job()] == nil && isOwn && (w.tree.Has(own) || imports.OfFile(own) != nil) || strings.Trim(name, command.Unknown+"/") == "" {
		return
	}
	look := func() {
		w.tree.Spend(limit.GraphNodes, -1)
		written := w.written[from.job()]
		if written == nil || !w.spend(1+strings.Count(name, "/")*len(name)/bytesPerStep/matchesPerStep) {
			return
		}
		for folder := name; len(folder) >= len(command.Top); folder = files.Dir(folder) {
			w.spend(len(written[folder]) / matchesPerStep)
			for _, writing := range written[folder] {
				text, copies := writing.text, from.copies
				if folder != name {
					source, key := writing.sourceOf(folder, name[len(folder):])
					if source == "" || w.isOn(copies, key) {
						continue
					}
					copies, text = &stack{key, copies}, command.Content(source)
				}
				w.once(from, visit{path: dir, part: "written" + name, context: text}, "", func(next trail) {
					next.copies = copies
					w.deeper(next, intoCode, func() { follow(next, text) })
				})
			}
		}
	}
	// While it waits, it takes as much memory as a node.
	if w.tree.Spend(limit.GraphNodes, 1) {
		w.again = append(w.again, look)
	}
}

func noVariables() map[string][]string { return nil }

// pass notes the variables or outputs in what a step writes for later ones, if they may lead to a file.
func (w *walker) pass(from trail, prefix, text string) {
	key := from.job()
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		name, value, isPair := strings.Cut(line, "=")
		if line == w.longValueEnd {
			w.longValue = ""
		}
		if block, end, opens := strings.Cut(line, "<<"); opens && !strings.Contains(block, "=") {
			// Each line of a long value may come by a write of its own.
			w.longValue, w.longValueEnd, isPair = block, end, false
		}
		if !isPair || command.ContentOf(name) != nil {
			name, value = w.longValue, line
		}
		if name == "" || !isPair && command.ContentOf(value) == nil || !strings.Contains(value, "/") || !w.tree.Spend(limit.ExpandedText, mapEntrySize+len(value)) {
			continue
		}
		if w.passed[key] == nil {
			w.passed[key] = map[string][]string{}
		}
		// A step may be skipped, or write what we cannot tell.
		w.passed[key][prefix+name] = command.Union(w.tree.Budget, w.passed[key][prefix+name], []string{value, command.Unknown})
	}
}

// withPassed adds what the job's earlier steps have passed on to a step's own variables.
func (w *walker) withPassed(from trail, own map[string][]string) map[string][]string {
	passed := w.passed[from.job()]
	if len(passed) == 0 || from.depth < intoCode || !w.spend((len(passed)+len(own))/matchesPerStep) {
		return own
	}
	all := maps.Clone(passed)
	for name, values := range own {
		all[name] = command.Union(w.tree.Budget, values, passed[name])
	}
	return all
}
