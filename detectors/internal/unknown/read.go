package unknown

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Added returns the commands that are new or changed between two versions of a config. file is its
// folded path. The only errors are those of a file past a limit, and complete the sentence "the file ...".
func Added(file string, before, after []byte) ([]Command, error) {
	name := path.Base(file)
	if bytes.HasPrefix(after, []byte("#!/")) && !strings.Contains(name, ".") && !strings.HasSuffix(name, "rc") {
		return nil, nil // a script, which a person chooses to run
	}
	root, err := parse(name, after)
	if err != nil {
		return nil, err
	}
	// An old version past a limit is as good as none.
	old, _ := parse(name, before)
	if root == nil || old == nil && len(before) > 0 {
		// Both versions are read in one way, or every command would seem to have moved.
		return AddedLines(file, numberLines(before), numberLines(after))
	}
	if isSpecification(root) && !isDotted(file) && !strings.Contains(file, "/.") {
		return nil, nil
	}
	at := placeOfFile(name)
	// The name of a file such as hooks.json is the key of all that is in it.
	switch h := hintOf(stemOf(name)); {
	case h >= event:
		at = at.below("hooks")
	case h == label:
		at = at.below("labels")
	}
	return added(old, root, at)
}

// placeOfFile returns what a name such as theme.toml, help.txt or labeler.yml says of the values in the file.
func placeOfFile(name string) place {
	at, words := top, Words(stemOf(name))
	at.file.ofLooks, at.inHelp = readKey(words).ofLooks, isHelpWord(lastOf(words))
	if lastOf(words) == "labeler" {
		at.file.hint = fileSet
	}
	return at
}

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// parse returns nil for a file that is to be read line by line.
func parse(name string, data []byte) (*tree.Node, error) {
	for _, format := range formatsOf(name) {
		root, err := format.Parse(name, data)
		if tree.IsLimit(err) {
			return nil, err
		}
		// Most text is a YAML string.
		if err == nil && root.Kind != tree.String {
			return root, nil
		}
	}
	return nil, nil
}

func formatsOf(name string) []*tree.Format {
	switch extension := path.Ext(name); extension {
	case ".json", ".jsonc", ".json5":
		return []*tree.Format{tree.JSON, tree.JSON5}
	case ".yaml", ".yml":
		return []*tree.Format{tree.YAML}
	case ".toml":
		return []*tree.Format{tree.TOML}
	case ".xml":
		return []*tree.Format{tree.XML}
	case ".plist":
		return []*tree.Format{tree.Plist}
	case ".hcl":
		return []*tree.Format{tree.HCL}
	case ".properties":
		return []*tree.Format{tree.Properties}
	case ".ini", ".env", ".txt":
		return nil
	default:
		if isCodeExtension(extension) || isScriptExtension(extension) {
			return nil
		}
	}
	return []*tree.Format{tree.JSON, tree.XML, tree.TOML, tree.HCL, untitledYAML}
}

// untitledYAML refuses the line-based files that happen to be YAML too, where it would take "a b: c" for a key.
var untitledYAML = tree.NewFormat("YAML", func(text string) (*tree.Node, error) {
	root, err := tree.YAML.Parse("", []byte(text))
	if err == nil && slices.ContainsFunc(root.Fields(), func(field *tree.Node) bool { return strings.ContainsAny(field.Key, " =") }) {
		return nil, errors.New("a key is a line of another syntax")
	}
	return root, err
})

// isSpecification recognises an API description or a JSON Schema.
func isSpecification(root *tree.Node) bool {
	return root.Value("openapi")+root.Value("swagger")+root.Value("asyncapi") != "" || strings.Contains(root.Value("$schema"), "json-schema.org")
}

// numberLines reads any bytes as lines, since a tool may read past a stray NUL.
func numberLines(data []byte) []Line {
	text := strings.ReplaceAll(tree.Text(data), "\x00", "")
	var lines []Line
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n") {
		lines = append(lines, Line{i + 1, line})
	}
	return lines
}
