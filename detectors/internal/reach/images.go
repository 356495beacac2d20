package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// An image is what a Dockerfile has made so far. Its stages share one set of files.
type image struct {
	dir  string
	vars map[string][]string
	// sources has the files and folders of the repository by where they were put.
	sources map[string][]string
	// homes has, for a folder that files were put in, the folder that the first came from.
	homes map[string]string
}

func newImage() *image {
	return &image{dir: "/", vars: map[string][]string{}, sources: map[string][]string{}, homes: map[string]string{}}
}

// buildImage reaches a Dockerfile, and the files of its context that it runs.
func (w *walker) buildImage(from trail, file, context string, as *surface.Surface) {
	w.mark(from, file, as, "")
	w.once(from, visit{path: file, part: "image", context: context}, file, func(from trail) {
		from.file = file
		w.readImage(from, file, context, true)
	})
}

// readImage works out where a Dockerfile puts files. If it is built, it also follows its commands.
func (w *walker) readImage(from trail, file, context string, isBuilt bool) *image {
	im, entry := newImage(), w.tree.Resolve(file).Entry
	if !entry.IsFile() {
		return im
	}
	text, stage, stageDirs := w.text(file, entry), "", map[string]string{}
	w.spend(len(text) / bytesPerStep)
	expand := func(word string) string {
		if !strings.Contains(word, "$") {
			return word
		}
		return append(w.expand(word, command.Start{Dir: im.dir, Vars: im.vars}), word)[0]
	}
	inContext := func(name string) []string { return w.existing(w.candidates(from, absolute(context), "./"+name)) }
	for _, in := range tree.Instructions(text) {
		if !w.spend(1+len(in.Words)/matchesPerStep) || len(in.Words) == 0 {
			continue
		}
		last := in.Words[len(in.Words)-1]
		switch in.Name {
		case "FROM":
			stageDirs[stage] = im.dir
			stage, im.dir = last, cmp.Or(stageDirs[in.Words[0]], "/")
		case "WORKDIR":
			im.dir = command.Absolute(im.dir, expand(last))
			w.tree.Spend(limit.ExpandedText, len(im.dir))
		case "ARG", "ENV":
			if len(in.Words) == 2 && !strings.Contains(in.Words[0], "=") {
				in.Words = []string{in.Words[0] + "=" + last}
			}
			for _, word := range in.Words {
				if name, value, ok := strings.Cut(word, "="); ok {
					im.vars[name] = []string{expand(strings.Trim(value, `"'`))}
				}
			}
		case "COPY", "ADD":
			isFromStage := slices.ContainsFunc(in.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--from=") })
			for _, source := range in.Words[:len(in.Words)-1] {
				if isFromStage {
					w.copyInto(im, w.sourcesOf(im, command.Absolute("/", expand(source))), expand(last))
				} else {
					w.copyInto(im, inContext(expand(source)), expand(last))
				}
			}
		case "RUN":
			for _, flag := range in.Flags {
				if mount := mountOptions(flag); cmp.Or(mount["type"], "bind") == "bind" && mount["from"] == "" {
					w.copyInto(im, inContext(cmp.Or(mount["source"], mount["src"])), cmp.Or(mount["target"], mount["dst"], mount["destination"]))
				}
			}
			if in.IsList {
				in.Text = command.Quote(in.Words)
			}
			if isBuilt {
				w.runInImage(from, im, in.Text)
			}
		case "ENTRYPOINT", "CMD":
			// What a start script goes on to run, like a program that is started directly, is the product.
			for i, word := range in.Words {
				if isBuilt && (clue.Among(path.Ext(word), command.ScriptExtensions) || i == 0 && in.Name == "ENTRYPOINT" && path.Ext(word) == "") {
					if script, ok := w.fileOf(im, im.dir, expand(word), true); ok {
						w.mark(from, script, catalog.Script, "")
					}
				}
			}
		}
	}
	return im
}

func mountOptions(flag string) map[string]string {
	options := map[string]string{}
	for option := range strings.SplitSeq(strings.TrimPrefix(flag, "--mount="), ",") {
		name, value, _ := strings.Cut(option, "=")
		options[name] = value
	}
	return options
}

// copyInto puts files and folders of the repository at a target, or in it.
func (w *walker) copyInto(im *image, sources []string, target string) {
	if target == "" {
		return
	}
	target = command.Absolute(im.dir, target)
	for _, source := range sources {
		w.tree.Spend(limit.ExpandedText, mapEntrySize+2*len(target)+len(source))
		im.sources[target] = append(im.sources[target], source)
		if w.tree.Resolve(source).Entry.IsFile() {
			inside := path.Join(target, path.Base(source))
			im.sources[inside] = append(im.sources[inside], source)
			if _, known := im.homes[target]; !known {
				im.homes[target] = files.Dir(source)
			}
		}
	}
}

// sourcesOf returns what of the repository may be at a path of an image, the nearest and latest copy first.
func (w *walker) sourcesOf(im *image, name string) (found []string) {
	for at := name; strings.HasPrefix(at, "/") && w.spend(1+len(im.sources[at])+len(at)/bytesPerStep); at = path.Dir(at) {
		for _, source := range slices.Backward(im.sources[at]) {
			if source = strings.Trim(source+"/"+strings.TrimPrefix(name[len(at):], "/"), "/"); source == "" || w.tree.Resolve(source).Entry.Exists() {
				found = append(found, source)
			}
		}
		if at == "/" {
			break
		}
	}
	return found
}

// fileOf returns the file of the repository that a word means in an image.
func (w *walker) fileOf(im *image, dir, word string, mayBeOnPath bool) (string, bool) {
	dirs := []string{dir}
	if mayBeOnPath && !strings.Contains(word, "/") {
		dirs = append(dirs, "/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/bin")
	}
	for _, dir := range dirs {
		name := command.Absolute(dir, word)
		// A folder that files were copied into is none of them.
		if _, isFolder := im.homes[name]; isFolder && (len(im.sources[name]) > 1 || name == dir) {
			continue
		}
		for _, source := range w.sourcesOf(im, name) {
			if w.tree.Resolve(source).Entry.IsFile() {
				return source, true
			}
		}
	}
	return "", false
}

// folderOf returns the working folder that stands for one of an image.
func (w *walker) folderOf(im *image, dir string) string {
	for _, source := range w.sourcesOf(im, dir) {
		if !w.tree.Resolve(source).Entry.IsFile() {
			return absolute(source)
		}
	}
	if home, ok := im.homes[dir]; ok {
		return absolute(home)
	}
	return "/elsewhere"
}

// runInImage follows a script with its paths turned back into those of the repository.
func (w *walker) runInImage(from trail, im *image, script string) {
	var read func(c *command.Call) command.Value
	run := func(dir, script string) {
		command.New(w.tree.Budget, command.Start{Dir: dir, Vars: im.vars, Parses: &w.parses, Read: read}).Run(script, command.POSIX, 0)
	}
	read = func(c *command.Call) command.Value {
		w.nesting++
		defer func() { w.nesting-- }()
		if !w.tree.Allows(limit.CommandNesting, w.nesting) {
			return command.Value{}
		}
		if c.Is(program.Shell) {
			if code := c.Code(); code.Place == command.InArgument {
				run(c.Dir(), code.Text)
				return command.Value{}
			}
		}
		words := command.Texts(c.Words)
		if len(c.Wrappers) > 0 {
			words = slices.Clone(c.Wrappers[len(c.Wrappers)-1].Words)
		}
		for i, word := range words {
			// A bare word is more likely a subcommand than a file.
			if isName := i == 0 && !program.Known(word); isName || strings.ContainsAny(word, "./") || i > 0 && c.Is(program.Shell) {
				if file, ok := w.fileOf(im, c.Dir(), word, isName); ok {
					words[i] = absolute(file)
				} else if word != "." && strings.HasPrefix(word, "/") && isPattern(command.Pattern(word)) {
					words[i] = w.folderOf(im, path.Dir(word)) + "/" + path.Base(word)
				}
			}
		}
		inner := *c
		inner.MoveTo(w.folderOf(im, c.Dir()))
		w.start(from, &inner, words...)
		return command.Value{}
	}
	run(im.dir, script)
}
