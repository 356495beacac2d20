package command

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A Place is where an interpreter finds its code.
type Place uint8

// The places.
const (
	Nowhere Place = iota
	InInput
	InArgument
	InFile
	InModule
)

// Code is what an interpreter runs.
type Code struct {
	Place Place
	// Word is the code itself, or the name of its file or module. Args is what the code is given.
	Word
	Args []string
	// Own is the interpreter's own flags.
	Own Arguments
}

// CodeDialect returns the dialect of an interpreter's code, if that is commands.
func (c *Call) CodeDialect() (_ Dialect, isShell bool) {
	switch {
	case c.Is(program.PowerShell):
		return PowerShell, true
	case c.Is(program.Batch):
		return Batch, true
	}
	return POSIX, c.Is(program.Shell)
}

// Code returns what the program runs, given that it is an interpreter.
func (c *Call) Code() Code {
	args := each(c.Args, c.plainFlag)
	if c.Name == "su" {
		// The user's name may stand anywhere.
		args = args[max(0, slices.Index(args, "-c")):]
	}
	code := Code{Own: LeadingFlags(args, c.Valued)}
	operands := c.Words[len(c.Words)-len(code.Own.Operands):]
	if attached := slices.DeleteFunc(code.Own.Values(c.Inline), func(text string) bool { return text == "" }); len(attached) > 0 {
		operands = slices.Concat(plainWords(attached[:1]), operands)
	}
	switch onInput := code.Own.Has(c.OnInput) && !code.Own.Has(c.Inline); {
	case !onInput && (code.Own.Has(c.Inert) || code.Own.Has("--version")):
		return code
	// An option after "--" is the code's own, and no file.
	case onInput || len(operands) == 0 || strings.HasPrefix(operands[0].Text, "-") && (operands[0].Text == "-" || !code.Own.Has(c.Inline)):
		code.Place = InInput
		return code
	case code.Own.Has(c.Inline) || c.Is(program.PowerShell) && !code.Own.Has("-file -f") && strings.Contains(operands[0].Text, " "):
		code.Place = InArgument
	case code.Own.Has(c.Module):
		code.Place = InModule
	default:
		code.Place = InFile
	}
	code.Word, code.Args = operands[0], Texts(operands[1:])
	if code.Place == InArgument && c.Is(program.PowerShell|program.Batch) {
		code.Text, code.Args = strings.Join(Texts(operands), " "), nil
	}
	return code
}

var batchSwitch = clue.Pattern(`^//?[a-zA-Z](?::\w+)?$`)

// plainFlag respells a flag of an interpreter as the table has it.
func (c *Call) plainFlag(word string) string {
	switch {
	case len(word) < 2:
		return word
	case c.Is(program.Batch) && batchSwitch().MatchString(word):
		return "-" + strings.ToLower(strings.TrimLeft(word, "/"))
	case c.Is(program.PowerShell) && word[0] == '-':
		return strings.ToLower(word)
	case c.Name == "deno" && word == "eval":
		return "-e"
	case c.Is(program.Shell) && word[0] == '+':
		// +n is the opposite of -n.
		word = "-" + strings.ReplaceAll(word[1:], "n", "x")
	}
	if len(word) == 2 || word[0] != '-' || word[1] == '-' {
		return word
	}
	// Letters combine, as in bash -ec and perl -lne.
	for _, letter := range "cos" {
		if c.Is(program.Shell) && strings.ContainsRune(word, letter) {
			return "-" + string(letter)
		}
	}
	const longCluster = len("-lane")
	if last := "-" + word[len(word)-1:]; len(word) <= longCluster && !clue.Among(word[:2], c.Valued) && clue.Among(last, c.Inline+" "+c.Module) {
		return last
	}
	return word
}
