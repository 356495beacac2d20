package lockfile

import (
	"net/url"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// The lockfiles of JavaScript's package managers.
var (
	NPM  = reduce("JSON", tree.SparseJSON, keepNode, readNPM)
	PNPM = reduce("YAML", tree.SparseYAML, keepNode, readPNPM)
	Yarn = reduce("a Yarn lockfile", parseYarn, keepNode, readYarn)
	Bun  = reduce("JSON", tree.SparseJSON, keepNode, readBun)
	Deno = reduce("JSON", tree.SparseJSON, keepAll, readDeno)
)

func keepNode(key, value string) bool {
	return key == "link" || key == "commit" || key != "integrity" && (strings.Contains(value, ":") || strings.Contains(value, "/"))
}

var localPrefixes = []string{"file:", "link:", "portal:", "workspace:", "catalog:", "./", "../", "~/"}

// IsRemote reports whether an npm version specifier means anything but a registry's package or
// a folder: a URL, a git repository in any shorthand, an archive.
func IsRemote(spec string) bool {
	spec = strings.ToLower(strings.TrimSpace(spec))
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(spec, prefix) }
	switch {
	case strings.Contains(spec, "://"):
		return true
	case hasPrefix("npm:") || hasPrefix("jsr:"):
		return IsRemote(afterName(spec[len("npm:"):]))
	case strings.HasSuffix(spec, ".tgz") || strings.HasSuffix(spec, ".tar.gz") || strings.HasSuffix(spec, ".tar"):
		return true
	case slices.ContainsFunc(localPrefixes, hasPrefix) || hasPrefix("$"):
		return false
	}
	return strings.ContainsAny(spec, ":/")
}

// afterName returns the specifier of "name@specifier", where the name may have a scope.
func afterName(descriptor string) string {
	_, spec, _ := strings.Cut(strings.TrimPrefix(descriptor, "@"), "@")
	return spec
}

// resolved records where a package was found. Only an address laid out as registries lay out
// theirs is left to its host to vouch for.
func (s *sources) resolved(line int, address string) {
	file, _, _ := strings.Cut(address, "#")
	_, name, _ := strings.Cut(file, "/-/")
	if strings.HasPrefix(name, "@") {
		_, name, _ = strings.Cut(name, "/")
	}
	switch parts := strings.SplitN(file, "/", 6); {
	case strings.HasSuffix(name, ".tgz") && !strings.ContainsAny(name, `/\?`),
		len(parts) == 6 && parts[3] == "download" && strings.HasPrefix(parts[4], "@"):
		s.served(Registries, line, address)
	case IsRemote(address):
		s.address(line, address)
	}
}

// requested records what one package asks of another, which the tool fetches if no entry meets it.
func (s *sources) requested(parent, spec *tree.Node) {
	if strings.HasSuffix(parent.Key, "ependencies") && IsRemote(spec.Text) {
		s.address(spec.Line, spec.Text)
	}
}

func readNPM(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		switch {
		case text.Key == "resolved" && parent.Value("link") == "true" && !strings.Contains(text.Text, ":"):
			// A workspace's folder, which would pass for the shorthand of a repository.
		case text.Key == "resolved", text.Key == "version" && parent.Key != "bin":
			s.resolved(text.Line, text.Text)
		default:
			s.requested(parent, text)
		}
	})
}

func readPNPM(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		switch {
		case text.Key == "version" && strings.Contains(text.Text, "://") && !strings.HasPrefix(text.Text, "git"):
			address, _, _ := strings.Cut(text.Text, "(") // peers follow
			s.resolved(text.Line, address)
		case parent.Key != "resolution":
		case text.Key == "tarball":
			s.resolved(text.Line, text.Text)
		case text.Key == "repo":
			s.address(text.Line, text.Text, parent.Value("commit"))
		case text.Key == "registry" || text.Key == "url":
			s.served(Registries, text.Line, text.Text)
		}
	})
}

// parseYarn reads Yarn 1's own syntax or, as Yarn does where that fails, YAML.
func parseYarn(text string, keep tree.Keep) (*tree.Node, error) {
	if root, ok := tree.SparseOutline(text, keep, cutYarnKey); ok {
		return root, nil
	}
	return tree.SparseYAML(text, keep)
}

// cutYarnKey splits `key value`, or `key, key:`, which opens a block.
func cutYarnKey(line string) (key, value string, ok bool) {
	if keys, opens := strings.CutSuffix(line, ":"); opens {
		return strings.Trim(keys, `"`), "", !strings.Contains(keys, " #") && !strings.Contains(keys, ": ")
	}
	if line[0] == '"' {
		key, value, ok = tree.CutJSONString(line)
		value, spaced := strings.CutPrefix(value, " ")
		return key, value, ok && spaced && value != ""
	}
	key, value, _ = strings.Cut(line, " ")
	return key, value, value != "" && !strings.ContainsAny(key, `:,"`)
}

func readYarn(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		switch {
		case parent == root:
			// An entry in one syntax, in a file of the other.
			s.address(text.Line, text.Text)
		case text.Key == "resolved":
			s.resolved(text.Line, text.Text)
		case text.Key == "resolution":
			s.yarnReference(text.Line, afterName(text.Text))
		case !strings.HasPrefix(text.Text, "patch:"):
			s.requested(parent, text)
		}
	})
}

// yarnReference reads "protocol:selector::parameters", where a patch or a virtual package wraps another.
func (s *sources) yarnReference(line int, reference string) {
	selector, parameters, _ := strings.Cut(reference, "::")
	values, err := url.ParseQuery(parameters)
	for _, archive := range values["__archiveUrl"] {
		s.resolved(line, archive)
	}
	patched, isPatch := strings.CutPrefix(selector, "patch:")
	patched, _, _ = strings.Cut(patched, "#")
	inner, innerErr := url.PathUnescape(afterName(patched))
	switch {
	case err != nil || isPatch && (innerErr != nil || strings.Count(inner, "patch:") > 2):
		s.address(line, reference)
	case isPatch && !strings.Contains(selector, "://"):
		s.yarnReference(line, inner)
	case strings.HasPrefix(selector, "file:"):
		folder, _, _ := strings.Cut(selector, "#")
		s.resolved(line, folder)
	case IsRemote(selector):
		s.address(line, reference)
	}
}

// readBun reads entries that are lists: "name@specifier", then the archive's address if it has one.
func readBun(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		switch {
		case parent.Kind != tree.List:
			s.requested(parent, text)
		case Origin(text.Text) != "":
			s.resolved(text.Line, text.Text)
		case IsRemote(afterName(text.Text)):
			s.address(text.Line, afterName(text.Text))
		case strings.Contains(text.Text, ":") && !strings.Contains(text.Text, "@"):
			s.address(text.Line, text.Text)
		}
	})
}

func readDeno(s *sources, root *tree.Node) {
	s.eachText(root, func(parent, text *tree.Node) {
		switch {
		case parent.Key == "remote":
			s.served(CodeHosts, text.Line, text.Key)
		case parent.Key == "redirects":
			s.address(text.Line, text.Text)
		case text.Key == "tarball":
			s.resolved(text.Line, text.Text)
		}
	})
}
