package tree

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Shell is a bash or zsh script, whatever its name.
var Shell = &Format{name: "shell", parse: parseShell}

// ParseShell parses bash, or failing that zsh. It also returns the text that the tree's offsets are of.
func ParseShell(text string) (*syntax.File, string, error) {
	if ShellTokens(text) > limit.ShellTokens.Max {
		return nil, "", Past(limit.ShellTokens)
	}
	file, err := parseSettled(text)
	if err != nil && !IsLimit(err) && strings.Contains(text, "((") {
		spaced := spaceSubshells(text)
		if file, err := parseSettled(spaced); err == nil || IsLimit(err) {
			return file, spaced, err
		}
	}
	return file, text, err
}

func parseSettled(text string) (*syntax.File, error) {
	if mayMisreadComments(text) {
		var err error
		if text, err = settleComments(text); err != nil {
			return nil, err
		}
	}
	return parseEitherShell(text, false)
}

// spaceSubshells parts each "((" that opens two subshells. As for bash, it is arithmetic only if "))" closes it.
func spaceSubshells(text string) string {
	var open, parted []int
	for i := range len(text) {
		if text[i] == '(' {
			open = append(open, i)
		} else if last := len(open) - 1; text[i] == ')' && last >= 0 {
			if at := open[last]; at > 0 && text[at-1] == '(' && !strings.HasPrefix(text[i+1:], ")") {
				parted = append(parted, at)
			}
			open = open[:last]
		}
	}
	slices.Sort(parted)
	var spaced strings.Builder
	end := 0
	for _, at := range parted {
		spaced.WriteString(text[end:at] + " ")
		end = at
	}
	return spaced.String() + text[end:]
}

// ShellTokens counts words, operators and expansions, each of which takes the parser some 300 bytes.
func ShellTokens(text string) (count int) {
	inWord := false
	for i := range len(text) {
		switch text[i] {
		case ' ', '\t', '\n':
			inWord = false
		case ';', '|', '&', '$', '(', '"', '\'', '`', '<', '>', '[', '+', '-', ',', '*':
			count, inWord = count+1, false
		default:
			if !inWord {
				count, inWord = count+1, true
			}
		}
	}
	return count
}

// ShellPieces cuts a long script between its statements, so that one piece at a time is in memory.
// From a fault on, the rest is one piece.
func ShellPieces(text string) iter.Seq[string] {
	const pieceSize = 128 << 10
	return func(yield func(string) bool) {
		for len(text) > 2*pieceSize {
			end := len(text)
			// No more is parsed than ParseShell would take.
			window := text[:min(len(text), 16*pieceSize)]
			for ShellTokens(window) > limit.ShellTokens.Max {
				window = window[:len(window)/2]
			}
			for statement, err := range syntax.NewParser().StmtsSeq(&shallowReader{rest: window}) {
				if err != nil {
					break
				}
				if at := int(statement.Pos().Offset()); at > pieceSize && text[at-1] == '\n' {
					end = at
					break
				}
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
		yield(text)
	}
}

func mayMisreadComments(text string) bool {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "#") && (strings.HasSuffix(line, "\\\n") || strings.Contains(line, ")#")) {
			return true
		}
	}
	return false
}

// settleComments deals with the comments that the parser reads otherwise than bash. A last
// backslash joins no lines, so it is blanked, and "#" straight after an array opens no comment.
func settleComments(text string) (string, error) {
	file, err := parseEitherShell(text, true)
	if err != nil {
		return "", err
	}
	settled := []byte(text)
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Comment:
			start := int(node.Hash.Offset())
			if line, _, _ := strings.Cut(text[start:], "\n"); strings.HasSuffix(line, `\`) {
				settled[start+len(line)-1] = ' '
			}
		case *syntax.ArrayExpr:
			if strings.HasPrefix(text[node.Rparen.Offset():], ")#") {
				err = fmt.Errorf("line %d: shells disagree on a # straight after an array", node.Rparen.Line())
			}
		}
		return true
	})
	return string(settled), err
}

var bashParsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parseEitherShell(text string, comments bool) (*syntax.File, error) {
	parser, _ := bashParsers.Get().(*syntax.Parser)
	syntax.KeepComments(comments)(parser)
	file, err := parser.Parse(&shallowReader{rest: text}, "")
	// A parser refers to what it has parsed.
	if len(text) < harmlessLength {
		bashParsers.Put(parser)
	}
	if err != nil && !errors.Is(err, ErrTooDeep) {
		if zsh, zshErr := syntax.NewParser(syntax.KeepComments(comments), syntax.Variant(syntax.LangZsh)).Parse(&shallowReader{rest: text}, ""); zshErr == nil || IsLimit(zshErr) {
			file, err = zsh, zshErr
		}
	}
	if err != nil {
		return nil, err
	}
	if len(text) < maxShellFrames {
		return file, nil
	}
	// Chains such as a|b|c are parsed in a loop but nest in the tree, which its users recurse over.
	depth, tooDeep := 0, false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch {
		case node == nil:
			depth--
		case depth >= maxShellFrames:
			tooDeep = true
			return false
		default:
			depth++
		}
		return true
	})
	if tooDeep {
		return nil, ErrTooDeep
	}
	return file, nil
}

// maxShellFrames allows for the several calls or nodes that each level of nesting takes.
const maxShellFrames = 10 * MaxDepth

// shallowReader stops the shell parser before it overflows the stack. Counting brackets
// beforehand would take a second shell lexer; the parser's own depth is exact, and it comes back
// here for every kilobyte.
type shallowReader struct {
	rest string
	read int
}

// harmlessLength is too short for any nesting to overflow the stack, so the costly check can wait.
const harmlessLength = 16 << 10

func (r *shallowReader) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if r.read > harmlessLength && runtime.Callers(maxShellFrames, frame[:]) > 0 {
		return 0, ErrTooDeep
	}
	n, err := strings.NewReader(r.rest).Read(buffer)
	r.rest, r.read = r.rest[n:], r.read+n
	return n, err
}

func parseShell(_, text string) (*Node, error) {
	file, text, err := ParseShell(text)
	if err != nil {
		return nil, err
	}
	root := &Node{Kind: Code, Line: 1}
	// The first line picks the interpreter; nix-shell takes its arguments from the next ones.
	for _, line := range quotableLines(text) {
		if strings.HasPrefix(line.Text, "#!") && line.Line == len(root.Kids)+1 {
			root.Text += line.Text + "\n"
			root.Kids = append(root.Kids, line)
		}
	}
	var meaning strings.Builder
	printer := syntax.NewPrinter(syntax.SingleLine(true))
	for _, statement := range file.Stmts {
		if err := printer.Print(&meaning, statement); err != nil {
			return nil, fmt.Errorf("line %d: %w", statement.Pos().Line(), err)
		}
		meaning.WriteByte('\n')
	}
	root.Text += meaning.String()
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		quote := text[statement.Pos().Offset():min(int(statement.End().Offset()), len(text))]
		compound := isCompound(statement)
		if compound {
			quote, _, _ = strings.Cut(quote, "\n")
		}
		quote = strings.TrimRight(strings.Join(strings.Fields(strings.ReplaceAll(quote, "\\\n", " ")), " "), ";")
		root.Kids = append(root.Kids, &Node{Kind: String, Line: int(statement.Pos().Line()), Text: quote})
		return compound
	})
	return root, nil
}

// keepFalseComments adds to a script's meaning the comments that a shell, which reads bytes, would
// run. "#" opens none after a byte order mark or a bare carriage return, and one UTF-16 character
// can be the bytes of a line feed and a letter.
func keepFalseComments(root *Node, data []byte, text string) {
	marked := len(data) > 0 && len(text) > 0 && data[0] != text[0] && data[0] != '\r'
	wide := marked && data[0] >= 0xFE
	bareReturns := strings.Contains(text, "\r")
	if !marked && !bareReturns {
		return
	}
	var kept strings.Builder
	for _, line := range quotableLines(strings.ReplaceAll(text, "\r", "\n")) {
		_, comment, _ := strings.Cut(line.Text, "#")
		runs := strings.ContainsAny(comment, ";&|`>") || strings.Contains(comment, "$(") || strings.Contains(comment, "<(")
		if runs && (bareReturns || marked && line.Line == 1) || wide && strings.ContainsFunc(comment, func(r rune) bool { return r > unicode.MaxLatin1 }) {
			kept.WriteString("\x00" + line.Text)
			root.Kids = append(root.Kids, line)
		}
	}
	root.Text += kept.String()
}

// isCompound reports whether a statement spreads other statements over several lines.
func isCompound(statement *syntax.Stmt) bool {
	switch statement.Cmd.(type) {
	case *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause, *syntax.FuncDecl, *syntax.Block, *syntax.Subshell:
		return statement.End().Line() > statement.Pos().Line()
	}
	return false
}
