package command

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Parses keeps the scripts that were parsed last, since many are followed more than once.
type Parses struct {
	byText map[string]parsedText
	tokens int
}

type parsedText struct {
	file *syntax.File
	text string
}

func (p *Parses) keep(text string, parsed parsedText) {
	const room = 60_000
	if p == nil {
		return
	}
	tokens := 10 + tree.ShellTokens(text) + len(text)/tokenSize
	if p.byText == nil || p.tokens+tokens > room {
		p.byText, p.tokens = map[string]parsedText{}, 0
	}
	if tokens < room {
		p.byText[text], p.tokens = parsed, p.tokens+tokens
	}
}

// bytesPerStep prices parsing against following a command.
const bytesPerStep = 32

// These price the further parsers that are tried on a line by itself, and on what does not parse.
const stepsPerLine, stepsPerFault = 8, 12

// parse returns nil for text that does not parse. It may respell the text. parses may be nil.
func (in *source) parse(budget *limit.Budget, parses *Parses) *syntax.File {
	if !budget.Spend(limit.Steps, 2+len(in.text)/bytesPerStep) {
		return nil
	}
	if parses != nil && parses.byText[in.text].file != nil {
		known := parses.byText[in.text]
		in.text = known.text
		return known.file
	}
	file, text, err := tree.ParseShell(withoutTemplates(in.text))
	if tree.IsLimit(err) {
		budget.Fail(fmt.Errorf("%w: a script %w", limit.ErrExceeded, err))
	}
	if err != nil {
		budget.Spend(limit.Steps, stepsPerFault)
		return nil
	}
	parses.keep(in.text, parsedText{file, text})
	in.text = text
	return file
}
