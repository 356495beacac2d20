// Package program is the one table of what is known of programs: which start another, which run
// code, which talk to the network. Reach, signals and the search of unknown tools all read it.
package program

import (
	"cmp"
	"iter"
	"maps"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A Trait is a set of things that a program does.
type Trait uint32

// The traits.
const (
	// Wrapper starts the command that follows its own arguments.
	Wrapper Trait = 1 << iota
	// Interpreter runs code: a file, an argument or its input.
	Interpreter
	// Shell, PowerShell and Batch are the interpreters whose code is commands.
	Shell
	PowerShell
	Batch
	// Launcher is plainly the start of a command, wherever its name stands.
	Launcher
	// Remote starts a command in a container or on another machine.
	Remote
	// PackageManager runs the scripts of a package.json, and ScriptRunner several at once.
	PackageManager
	ScriptRunner
	Make
	// Agent takes a prompt as an argument or on its input.
	Agent
	// Passive takes files and words as data.
	Passive
	// Linter checks or rewrites the scripts among its arguments. Its own config may be code.
	Linter
	// Filter passes on what is in the files that it is given, and Digest nothing of it.
	Filter
	Digest
	// Copier puts its operands at the last one.
	Copier
	// Decoder can turn data back into text.
	Decoder
	// Downloader brings data from the network. Sender only takes data to it.
	Downloader
	Sender
	// Database runs the statements that it is given.
	Database
	// Subcommanded takes a subcommand, as git does.
	Subcommanded
)

// A Program is a row of the table. Lists of flags are separated by spaces.
type Program struct {
	Traits Trait
	// Valued flags take the next word. DirFlags also change the working folder.
	Valued, DirFlags string
	// Operands counts a wrapper's own, before the command.
	Operands int
	// Inline flags make an operand the code, and Module flags the name of a module.
	Inline, Module string
	// Loads flags name code to load first, and Obeys flags another file that the program obeys.
	Loads, Obeys string
	// OnInput flags make it run its input, whatever follows them. A wrapper does so only if it is given no command.
	OnInput string
	// Inert flags make it check, test or look up its operands rather than run one.
	Inert string
	// Extensions are tried on the name of a script that has none.
	Extensions string
}

// Is reports whether the program has any of the traits.
func (p *Program) Is(traits Trait) bool { return p.Traits&traits != 0 }

var (
	unknown = &Program{}
	byName  = sync.OnceValue(func() map[string]*Program {
		merged := map[string]*Program{}
		for _, row := range table {
			for name := range strings.FieldsSeq(row.names) {
				name = strings.ReplaceAll(name, "+", " ")
				known, p := cmp.Or(merged[name], unknown), row.Program
				merged[name] = &Program{
					Traits: known.Traits | p.Traits, Operands: known.Operands + p.Operands,
					Valued: join(known.Valued, p.Valued, p.DirFlags, p.Loads), DirFlags: join(known.DirFlags, p.DirFlags), Inline: join(known.Inline, p.Inline),
					Module: join(known.Module, p.Module), Loads: join(known.Loads, p.Loads), Obeys: join(known.Obeys, p.Obeys),
					OnInput: join(known.OnInput, p.OnInput), Inert: join(known.Inert, p.Inert), Extensions: join(known.Extensions, p.Extensions),
				}
			}
		}
		return merged
	})
)

func join(lists ...string) string { return strings.TrimSpace(strings.Join(lists, " ")) }

// Of returns what is known of a program by its Name, or of a subcommand such as "uv run". It is never nil.
func Of(name string) *Program { return cmp.Or(byName()[name], unknown) }

// Known reports whether the table has a name.
func Known(name string) bool { return byName()[name] != nil }

// Names yields the programs that have any of the traits, in no order.
func Names(traits Trait) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range maps.Keys(byName()) {
			if Of(name).Is(traits) && !yield(name) {
				return
			}
		}
	}
}

// notInNames has all that Name may drop or change.
var notInNames = func() *clue.Bytes {
	set := clue.BytesOf(`${}/\.@0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ`)
	for c := utf8.RuneSelf; c < len(set); c++ {
		set[c] = true
	}
	return set
}()

// Name drops what differs between systems: folder, letter case, version and extension.
// A variable is taken for the program that it is named after, as ${CURL} is.
func Name(word string) string {
	if !notInNames.In(word) {
		return word
	}
	name := strings.Trim(word, "${}")
	name = strings.ToLower(name[max(strings.LastIndexByte(name, '/'), strings.LastIndexByte(name, '\\'))+1:])
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "@")
	if bare := strings.TrimRight(name, "0123456789."); bare != name && (bare == "pip" || Of(bare).Is(Interpreter) && !Of(bare).Is(Shell)) {
		return bare
	}
	return name
}
