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
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	fileFlag = "-f --file"
	// containerFlags take a value in some subcommand that builds or starts images.
	containerFlags = fileFlag + " -t --tag --build-arg --target --platform --secret --ssh --label --cache-from --cache-to -o --output --progress --builder " +
		"--network --iidfile --metadata-file --build-context --add-host --annotation --attest --allow --set --context -H --host --format --manifest " +
		"-p --project-name --project --project-directory --profile --env-file -e --env -v --volume -u --user -w --workdir --name --entrypoint --exit-code-from"
	composeFiles = "compose.yaml compose.yml docker-compose.yaml docker-compose.yml compose.override.yaml compose.override.yml " +
		"docker-compose.override.yaml docker-compose.override.yml"
)

// container follows Docker and its kin into the images that they build and the services that they start.
func (w *walker) container(from trail, name, dir string, args []string) {
	a := command.AllFlags(args, containerFlags)
	words := a.Operands
	for len(words) > 0 && clue.Among(words[0], "buildx image builder") {
		words = words[1:]
	}
	if strings.HasSuffix(name, "-compose") {
		words = append([]string{"compose"}, words...)
	}
	// given returns the files that flags name, or else the usual ones.
	given := func(in, usual string) (found []string) {
		for _, file := range a.Values(fileFlag) {
			found = append(found, w.existing(w.candidates(from, dir, file))...)
		}
		for _, folder := range w.folders(from, in) {
			for file := range strings.FieldsSeq(usual) {
				if !a.Has(fileFlag) {
					found = append(found, files.Join(folder, file))
				}
			}
		}
		return found
	}
	switch {
	case len(words) == 0:
	case clue.Among(words[0], "build bud b"):
		context := dir
		if last := words[len(words)-1]; last == "-" || strings.Contains(last, "://") {
			return
		} else if len(words) > 1 && last != command.Unknown {
			context = command.Absolute(dir, last)
		}
		for _, file := range given(context, "Dockerfile Containerfile") {
			for _, folder := range w.folders(from, context) {
				w.buildImage(from, file, folder, catalog.Loaded(file))
			}
		}
	case words[0] == "bake":
		for _, file := range given(dir, "docker-bake.hcl docker-bake.override.hcl docker-bake.json") {
			w.bake(from, file, dir)
		}
	case words[0] == "compose" && len(words) > 1 && clue.Among(words[1], "up run build create start watch"):
		services := words[2:]
		if words[1] == "run" {
			services = services[:min(1, len(services))]
		}
		for _, file := range given(a.Dir(dir, "--project-directory"), composeFiles) {
			w.load(from, file, catalog.Loaded(file))
			w.compose(from, composition{file, catalog.Script, words[1] != "build"}, services)
		}
	}
}

// flyDeploy follows the image that Fly builds. See https://fly.io/docs/launch/monorepo.
func (w *walker) flyDeploy(from trail, dir string, args []string) {
	a := command.AllFlags(args, "-c --config --dockerfile -i --image -a --app -t --access-token -e --env --build-arg --build-secret --build-target "+
		"--image-label --strategy --wait-timeout")
	if len(a.Operands) == 0 || a.Operands[0] != "deploy" || a.Has("-i --image") {
		return
	}
	context := command.Absolute(dir, append(a.Operands, ".")[1])
	for _, config := range w.candidates(from, dir, append(a.Values("-c --config"), context+"/fly.toml")[0]) {
		build, dockerfiles := w.data(config).Get("build"), a.Values("--dockerfile")
		if own := build.Value("dockerfile"); own != "" {
			dockerfiles = append(dockerfiles, command.Absolute(absolute(files.Dir(config)), own))
		}
		if len(dockerfiles) > 0 || build.Get("image") == nil && build.Get("builder") == nil {
			w.container(from, "docker", dir, []string{"build", "-f", append(dockerfiles, context+"/Dockerfile")[0], context})
		}
	}
}

// existing replaces each pattern with its matches.
func (w *walker) existing(names []string) (found []string) {
	for _, name := range names {
		if !isPattern(name) {
			found = append(found, name)
		} else if matches := w.matching(name); w.spend(len(matches)) {
			found = append(found, matches...)
		}
	}
	return found
}

// followWorkspaceImage follows the Dockerfile or compose file that a dev container names.
func (w *walker) followWorkspaceImage(from trail, item *surface.Item) {
	context, dockerfiles, isCompose := catalog.WorkspaceImage(from.file, item)
	if dockerfiles == nil {
		return
	}
	w.deeper(from, intoTools, func() {
		for _, name := range item.Key.Names(from.file, item) {
			for _, file := range w.candidates(from, command.Top, name) {
				if isCompose {
					w.compose(from, composition{file, dockerfiles, true}, nil)
					continue
				}
				for _, folder := range w.folders(from, absolute(context)) {
					w.buildImage(from, file, folder, dockerfiles)
				}
			}
		}
	})
}

var (
	bakeTarget  = clue.Pattern(`(?m)^\s*target\b`)
	bakeSetting = clue.Pattern(`\b(context|dockerfile)"?\s*[=:]\s*"([^"\n]*)"`)
)

// bake builds every target of a bake file.
func (w *walker) bake(from trail, file, dir string) {
	w.load(from, file, catalog.Loaded(file))
	entry := w.tree.Resolve(file).Entry
	if !entry.IsFile() {
		return
	}
	w.once(from, visit{path: file, part: "bake", context: dir}, file, func(from trail) {
		text := w.text(file, entry)
		w.spend(len(text) / bytesPerStep)
		targets := bakeTarget().Split(text, -1)
		for _, target := range targets[min(1, len(targets)-1):] {
			settings := map[string]string{"context": ".", "dockerfile": "Dockerfile"}
			for _, match := range bakeSetting().FindAllStringSubmatch(target, -1) {
				settings[match[1]] = match[2]
			}
			w.buildIn(from, dir, settings["context"], settings["dockerfile"], catalog.Script)
		}
	})
}

// buildIn builds an image whose context and Dockerfile are as a config spells them.
func (w *walker) buildIn(from trail, dir, context, dockerfile string, as *surface.Surface) {
	start := command.Start{Dir: dir}
	if strings.Contains(context, "://") {
		return
	}
	for _, context := range w.expand(context, start) {
		for _, folder := range w.folders(from, command.Absolute(dir, context)) {
			for _, name := range w.expand(dockerfile, start) {
				for _, file := range w.existing(w.candidates(from, absolute(folder), name)) {
					w.buildImage(from, file, folder, as)
				}
			}
		}
	}
}

// A composition is a compose file in use.
type composition struct {
	file string
	// dockerfiles is what those are read as.
	dockerfiles *surface.Surface
	isStarted   bool
}

var composeYAML = &surface.Surface{Format: tree.YAML, Keys: []surface.Key{{Match: "services include", Role: surface.Controls}}}

// compose follows the named services, or all, with those that they depend on.
func (w *walker) compose(from trail, c composition, names []string) {
	part := "compose build"
	if c.isStarted {
		part = "compose up"
	}
	w.once(from, visit{c.dockerfiles, c.file, part, strings.Join(names, " ")}, c.file, func(from trail) {
		from.file = c.file
		services, pending := map[string]*tree.Node{}, slices.Clone(names)
		root := w.read(composeYAML, c.file).Value()
		for _, included := range root.Get("include").Items() {
			for _, name := range append(included.Get("path").Strings(), included.Text) {
				w.composeOther(from, c, name, names)
			}
		}
		for _, service := range root.Get("services").Fields() {
			if services[service.Key] = service; w.spend(1) && (len(names) == 0 || slices.Contains(names, command.Unknown)) {
				pending = append(pending, service.Key)
			}
		}
		for ; len(pending) > 0; pending = pending[1:] {
			service := services[pending[0]]
			delete(services, pending[0])
			service.Get("depends_on").Walk(func(n *tree.Node) { pending = append(pending, n.Key, n.Text) })
			if service == nil {
				continue
			}
			w.composeService(from, c, service)
			if base := service.Get("extends"); base.Value("file") != "" {
				w.composeOther(from, c, base.Value("file"), []string{base.Value("service")})
			} else if base != nil {
				pending = append(pending, cmp.Or(base.Value("service"), base.Text))
			}
		}
	})
}

// composeOther follows services of a file that a compose file includes or extends.
func (w *walker) composeOther(from trail, c composition, name string, services []string) {
	if name == "" || !w.spend(1+len(services)) {
		return
	}
	for _, file := range w.existing(w.candidates(from, absolute(files.Dir(c.file)), name)) {
		w.load(from, file, catalog.Loaded(file))
		w.compose(from, composition{file, c.dockerfiles, c.isStarted}, services)
	}
}

func (w *walker) composeService(from trail, c composition, service *tree.Node) {
	dir := absolute(files.Dir(c.file))
	im := newImage()
	if build := service.Get("build"); build != nil {
		context, dockerfile := cmp.Or(build.Text, build.Value("context"), "."), cmp.Or(build.Value("dockerfile"), "Dockerfile")
		w.buildIn(from, dir, context, dockerfile, c.dockerfiles)
		for _, folder := range w.candidates(from, dir, context) {
			if c.isStarted && (service.Get("command") != nil || service.Get("entrypoint") != nil) {
				im = w.readImage(from, path.Join(folder, dockerfile), folder, false)
			}
		}
	}
	if !c.isStarted {
		return
	}
	for _, volume := range service.Get("volumes").Items() {
		source, rest, _ := strings.Cut(volume.Text, ":")
		target, _, _ := strings.Cut(rest, ":")
		if source = strings.NewReplacer("${PWD}", ".", "$PWD", ".").Replace(cmp.Or(volume.Value("source"), source)); strings.HasPrefix(source, ".") {
			w.copyInto(im, w.candidates(from, dir, source), cmp.Or(volume.Value("target"), target))
		}
	}
	im.dir = cmp.Or(service.Value("working_dir"), im.dir)
	spelled := func(value *tree.Node) string {
		if value != nil && value.Kind == tree.List {
			return command.Quote(value.Strings())
		}
		return value.Value()
	}
	w.runInImage(from, im, strings.ReplaceAll(spelled(service.Get("entrypoint"))+" "+spelled(service.Get("command")), "$$", "$"))
}
