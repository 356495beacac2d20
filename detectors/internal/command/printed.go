package command

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/program"
)

// Printed returns what a program prints, where that may be a path or a file's content.
func (c *Call) Printed() Value {
	if !c.shell.captured && c.Name != "cat" {
		return Value{}
	}
	operands := slices.DeleteFunc(slices.Clone(c.Args), func(word string) bool { return strings.HasPrefix(word, "-") })
	switch name := c.Name; {
	case name == "pwd" || name == "get-location":
		return Known(c.Dir())
	case name == "git" && slices.Contains(c.Args, "--show-toplevel"):
		return Known(Top)
	case name == "mktemp", c.Is(program.PackageManager) && len(operands) > 0 && operands[0] == "bin":
		return Known("/elsewhere")
	case len(operands) == 0 && (name == "sort" || name == "cat"):
		return c.Input
	case len(operands) == 0:
		// A filter passes on, more or less, what it is given.
		return c.Input.each(func(text string) string { return Unknown + text })
	case name == "find":
		return Known(strings.Join(c.Found(c.Args), "\n"))
	case name == "git" && operands[0] == "ls-files" && len(operands) > 1:
		// A star may span folders.
		return Known(strings.Join(each(operands[1:], func(pattern string) string { return strings.Replace(pattern, "*", "**/*", 1) }), "\n"))
	case c.Dialect == PowerShell && (name == "get-childitem" || name == "gci"):
		return c.children()
	case name == "ls" && strings.Contains(operands[0], "*"):
		return Known(strings.Join(operands, "\n"))
	case name == "printf" && strings.Count(operands[0], "%") == len(operands)-1 && strings.Count(operands[0], "%s") == len(operands)-1 &&
		!strings.Contains(printfEscapes.Replace(operands[0]), `\`):
		filled := strings.Split(printfEscapes.Replace(operands[0]), "%s")
		for i, value := range operands[1:] {
			filled[i] += value
		}
		return Known(strings.TrimRight(strings.Join(filled, ""), "\n"))
	case name == "dirname" || name == "split-path":
		return Known(parent(operands[0]))
	case name == "join-path":
		if strings.EqualFold(c.Args[0], "-ChildPath") {
			operands = append(operands[1:], operands[0])
		}
		return Known(strings.Join(operands, "/"))
	case name == "realpath" || name == "readlink" || name == "greadlink" || name == "resolve-path" || name == "convert-path":
		return Known(Absolute(c.Dir(), operands[0]))
	case name == "echo" || name == "printf" || name == "write-output":
		return Known(strings.Join(operands, " "))
	case name == "cat" || name == "get-content":
		return Known(strings.Join(each(operands, c.contentOf), "\n"))
	case name == "which" || name == "command":
		return Known(operands[0])
	}
	return Value{}
}

// printfEscapes are those that part names.
var printfEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "\n", `\000`, "\n", `\0`, "\n", `\t`, " ")

// children returns a pattern for the files that PowerShell's Get-ChildItem lists, if it names them by one.
func (c *Call) children() Value {
	a := AllFlags(each(c.Args, func(word string) string {
		if strings.HasPrefix(word, "-") {
			return strings.ToLower(word)
		}
		return word
	}), "-path -filter -include -exclude")
	names := slices.Concat(a.Values("-path"), a.Operands)
	if len(names) == 0 {
		names = []string{"."}
	}
	if a.Has("-recurse") && !strings.Contains(names[0], "*") {
		names[0] += "/**"
	}
	if pattern := strings.Join(append(names, a.Values("-filter -include")...), "/"); !strings.HasSuffix(pattern, "*") && strings.Contains(pattern, "*") {
		return Known(pattern)
	}
	return Value{}
}

func (c *Call) contentOf(file string) string {
	if printed, ok := strings.CutPrefix(file, Stream); ok || strings.Contains(file, contentMark) {
		return printed
	}
	return Content(Absolute(c.Dir(), file))
}

// Found returns patterns for the files that find prints, given its arguments.
func (c *Call) Found(args []string) []string {
	var folders, names []string
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		folders, args = append(folders, strings.TrimSuffix(args[0], "/")), args[1:]
	}
	below := "/**/"
	for i := 1; i < len(args); i++ {
		negated := i > 1 && (args[i-2] == "!" || args[i-2] == "-not")
		switch test, value := args[i-1], args[i]; {
		case negated:
		case test == "-type" && value == "d":
			return []string{Unknown}
		case test == "-maxdepth" && value == "1":
			below = "/"
		case (test == "-name" || test == "-iname") && !slices.Contains(args[i+1:min(i+2, len(args))], "-prune"):
			names = append(names, below+value)
		}
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	if len(names) == 0 {
		names = []string{below + "*"}
	}
	return c.shell.concat(Known(folders...), Known(names...)).Texts
}
