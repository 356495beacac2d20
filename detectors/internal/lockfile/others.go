package lockfile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// The lockfiles of other languages.
var (
	// Python is the format of uv, Poetry, PDM and pylock.toml.
	Python    = reduce("TOML", tree.SparseTOML, keepPython, readPython)
	Pipenv    = reduce("JSON", tree.SparseJSON, keepPython, readPipenv)
	Conda     = reduce("YAML", tree.SparseYAML, keepNode, readConda)
	Cargo     = reduce("TOML", tree.SparseTOML, func(key, _ string) bool { return key == "source" }, readCargo)
	Composer  = reduce("JSON", tree.SparseJSON, func(key, _ string) bool { return key == "name" || key == "url" || key == "type" }, readComposer)
	Bundler   = reduce("a Bundler lockfile", parseBundler, nil, readBundler)
	Swift     = reduce("JSON", tree.SparseJSON, keepAll, readSwift)
	Pub       = reduce("YAML", tree.SparseYAML, keepAll, readPub)
	CocoaPods = reduce("YAML", tree.SparseYAML, keepAll, readCocoaPods)
	Flake     = reduce("JSON", tree.SparseJSON, keepAll, readFlake)
)

func keepPython(key, _ string) bool {
	return !slices.Contains([]string{"", "hash", "size", "upload-time", "upload_time", "name", "version", "marker", "markers", "specifier"}, key)
}

func readPython(s *sources, root *tree.Node) {
	for _, table := range root.Fields() {
		if table.Key != "package" && table.Key != "packages" && table.Key != "distribution" {
			continue
		}
		for _, pkg := range table.Items() {
			readPythonPackage(s, pkg)
		}
	}
}

func readPythonPackage(s *sources, pkg *tree.Node) {
	source := pkg.Get("source")
	indexed := source.Value("type") == "legacy" || source.Get("url") == nil && pkg.Get("url") == nil
	pins := []string{source.Value("resolved_reference"), pkg.Value("revision"), pkg.Value("vcs", "commit-id")}
	s.eachText(pkg, func(parent, text *tree.Node) {
		switch {
		case parent.Key == "dependencies" || parent.Key == "extras" || !strings.Contains(text.Text, ":"):
		case text.Key == "registry" || text.Key == "index":
			s.served(Registries, text.Line, text.Text)
		case text.Key == "url" && indexed && parent.Key != "vcs" && parent.Key != "archive" && parent.Get("rev") == nil:
			s.served(Registries, text.Line, text.Text)
		case text.Key == "url" || text.Key == "git":
			s.address(text.Line, text.Text, pins...)
		}
	})
}

func readPipenv(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		switch {
		case text.Key == "url":
			s.served(Registries, text.Line, text.Text)
		case slices.Contains([]string{"git", "hg", "svn", "bzr", "file", "path"}, text.Key) && strings.Contains(text.Text, ":"):
			s.address(text.Line, text.Text, parent.Value("ref"))
		}
	})
}

func readConda(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		if (text.Key == "url" || text.Key == "conda" || text.Key == "pypi" || parent.Key == "indexes") && strings.Contains(text.Text, ":") {
			s.served(Registries, text.Line, text.Text)
		}
	})
}

// readCargo takes an index that is a git repository by its whole address, since it shares its host.
func readCargo(s *sources, root *tree.Node) {
	s.eachText(root, func(_, text *tree.Node) {
		if address, ok := strings.CutPrefix(text.Text, "sparse+"); ok {
			s.served(Registries, text.Line, address)
		} else if strings.HasPrefix(text.Text, "registry+") {
			s.entry(Registries, text.Text, text.Text, text.Line)
		} else if text.Key == "source" {
			s.address(text.Line, text.Text)
		}
	})
}

func readComposer(s *sources, root *tree.Node) {
	for _, pkg := range slices.Concat(root.Get("packages").Items(), root.Get("packages-dev").Items()) {
		name := strings.ToLower(pkg.Value("name"))
		for _, way := range pkg.Fields() {
			if way.Key != "source" && way.Key != "dist" || way.Value("type") == "path" {
				continue
			}
			s.eachText(way, func(_, text *tree.Node) {
				switch {
				case text.Key != "url":
					return
				case way.Key == "dist":
					s.hosted("the archive of "+name, text, archiveHome(text.Text))
				default:
					s.hosted(name, text, repositoryHome(text.Text))
				}
				if Origin(text.Text) != "" {
					s.owned(path.Dir(name), text)
				}
			})
		}
	}
}

func repositoryHome(address string) string {
	return strings.TrimSuffix(strings.ToLower(address), ".git")
}

func readSwift(s *sources, root *tree.Node) {
	s.eachText(root, func(pin, text *tree.Node) {
		if (text.Key == "location" || text.Key == "repositoryURL") && text.Text != "" {
			s.hosted(pin.Value("identity")+pin.Value("package"), text, repositoryHome(text.Text))
		}
	})
}

func readPub(s *sources, root *tree.Node) {
	for _, pkg := range root.Get("packages").Fields() {
		switch address := pkg.Get("description", "url"); {
		case address == nil:
		case pkg.Value("source") == "hosted":
			s.served(Registries, address.Line, address.Text)
		default:
			s.address(address.Line, address.Text, pkg.Value("description", "resolved-ref"))
		}
	}
}

func readCocoaPods(s *sources, root *tree.Node) {
	for _, repository := range root.Get("SPEC REPOS").Fields() {
		if strings.Contains(repository.Key, ":") {
			s.address(repository.Line, repository.Key)
		}
	}
	s.eachText(root, func(parent, text *tree.Node) {
		if slices.Contains([]string{":git", ":hg", ":svn", ":http", ":podspec"}, text.Key) && strings.Contains(text.Text, ":") {
			s.address(text.Line, text.Text, parent.Value(":commit"), parent.Value(":tag"))
		}
	})
}

// readFlake leaves revisions out: moving an input along its own repository is Nix's way to bump it.
func readFlake(s *sources, root *tree.Node) {
	for _, input := range root.Get("nodes").Fields() {
		locked := input.Get("locked")
		if locked == nil || locked.Value("type") == "path" {
			continue
		}
		address := locked.Value("url")
		if locked.Get("repo") != nil {
			address += locked.Value("type") + ":" + strings.ToLower(path.Join(locked.Value("host"), locked.Value("owner"), locked.Value("repo")))
		}
		s.address(locked.Line, address)
	}
}

// parseBundler returns a map for each section, with its `key: value` lines.
func parseBundler(text string, _ tree.Keep) (*tree.Node, error) {
	root := &tree.Node{Kind: tree.Map}
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > limit.LockValues.Max {
			return nil, tree.Past(limit.LockValues)
		}
		switch entry := strings.TrimSpace(line); {
		case entry == "":
		case strings.Trim(strings.TrimRight(line, " \n"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ ") == "" && line[0] != ' ':
			root.Kids = append(root.Kids, &tree.Node{Kind: tree.Map, Line: number, Key: entry})
		case line[0] != ' ' || len(root.Kids) == 0:
			return nil, fmt.Errorf("line %d is neither a heading nor indented under one", number)
		default:
			if key, value, ok := strings.Cut(entry, ": "); ok {
				section := root.Kids[len(root.Kids)-1]
				section.Kids = append(section.Kids, &tree.Node{Kind: tree.String, Line: number, Key: strings.ToLower(key), Text: value})
			}
		}
	}
	return root, nil
}

func readBundler(s *sources, root *tree.Node) {
	s.eachText(root, func(section, text *tree.Node) {
		switch {
		case text.Key != "remote" || section.Key == "PATH":
		case section.Key == "GEM":
			s.served(Registries, text.Line, text.Text)
		default:
			s.address(text.Line, text.Text, section.Value("revision"))
		}
	})
}
