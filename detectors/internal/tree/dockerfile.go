package tree

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

func isDockerfile(name string) bool {
	parts := strings.Split(name, ".")
	ends := []string{parts[0], parts[len(parts)-1]}
	return (slices.Contains(ends, "dockerfile") || slices.Contains(ends, "containerfile")) && !slices.Contains(shells, ends[1])
}

// parseDockerfile drops blank lines and comments. A leading comment with "=" may be a parser
// directive, and a here-document has neither.
func parseDockerfile(text string) *Node {
	root := verbatim(text)
	if strings.Contains(text, "<<") {
		return root
	}
	var meaning strings.Builder
	atTop := true
	root.Kids = slices.DeleteFunc(root.Kids, func(line *Node) bool {
		atTop = atTop && line.Text[0] == '#' && strings.Contains(line.Text, "=")
		if line.Text[0] == '#' && !atTop {
			return true
		}
		meaning.WriteString(line.Text + "\n")
		return false
	})
	root.Text = meaning.String()
	return root
}

// An Instruction is one of a Dockerfile.
type Instruction struct {
	// Name is in upper case.
	Name  string
	Flags []string
	// Text is what follows the flags, with its here-document. Words leaves that out.
	Text  string
	Words []string
	// IsList is set if the words were written as JSON.
	IsList bool
}

var hereDocument = regexp.MustCompile(`(?:^|\s)<<-?["']?([A-Za-z_]\w*)["']?`)

// Instructions reads the instructions of a Dockerfile.
func Instructions(text string) (all []Instruction) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		var joined strings.Builder
		for ; i < len(lines); i++ {
			if line := strings.TrimSpace(lines[i]); line != "" && line[0] != '#' {
				start, continues := strings.CutSuffix(strings.TrimRight(lines[i], " \t"), `\`)
				if joined.WriteString(start); !continues {
					break
				}
			}
		}
		words := strings.Fields(joined.String())
		if len(words) == 0 {
			continue
		}
		in := Instruction{Name: strings.ToUpper(words[0]), Words: words[1:]}
		for len(in.Words) > 0 && strings.HasPrefix(in.Words[0], "--") {
			in.Flags, in.Words = append(in.Flags, in.Words[0]), in.Words[1:]
		}
		in.Text = strings.Join(in.Words, " ")
		var list []string
		if in.IsList = strings.HasPrefix(in.Text, "[") && json.Unmarshal([]byte(in.Text), &list) == nil; in.IsList {
			in.Words = list
		}
		if match := hereDocument.FindStringSubmatch(in.Text); match != nil && i < len(lines) {
			start := i + 1
			for i = start; i < len(lines) && strings.TrimSpace(lines[i]) != match[1]; {
				i++
			}
			body := strings.Join(lines[start:i], "\n")
			if in.Text == match[0] {
				in.Text = body
			} else {
				in.Text += "\n" + body + "\n" + match[1]
			}
		}
		all = append(all, in)
	}
	return all
}
