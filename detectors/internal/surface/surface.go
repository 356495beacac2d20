// Package surface says what a file means to the tool that acts on it, and how that meaning
// changed. A Surface is a declaration: which paths, which format, which keys matter. Reading,
// comparing and describing are written once, here.
package surface

import (
	"cmp"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Rule is a kind of finding.
type Rule struct {
	ID   string
	Tool string
	When When
	// Grave marks a rule whose every hold is critical. For any other, power and gains decide.
	Grave bool
	// Doc says in a few sentences what holds, why, and what does not.
	Doc string
}

// A Surface is a kind of file that a trusted tool acts on. One file may be several surfaces.
type Surface struct {
	Rule
	// Paths and Except are glob patterns. A surface with no Paths is one that only another names.
	Paths, Except string
	// Beside names a file that must be in the same folder, in the head or the target, for the tool to act.
	Beside string
	Format *tree.Format
	// Limit is the size past which the file is unreadable, if that is not the usual 2 MiB.
	Limit int64
	// Prepare rewrites spellings that mean the same to the tool into one of them.
	Prepare func(root *tree.Node) *tree.Node
	// Default is the role of whatever no key matches: Controls for a file that is mostly
	// behaviour, Harmless for one that is mostly data.
	Default Role
	// Keys give parts of the file another role. The first that matches a node wins, and the role
	// lasts down the tree until another matches.
	Keys []Key
	// OnlyFollowed marks a second reading of a file, which serves to find what it names. It has no changes of its own.
	OnlyFollowed bool
	// Hook marks a file that its tool skips unless it is executable.
	Hook bool
	// WhenOf returns the occasion of an item that has one of its own, such as a hook's event, or else "".
	WhenOf func(*Item) When
	// Ignores drops a change of any value, as a key's Ignores does.
	Ignores func(*Change) bool
	// Refine adds what only this tool's declaration knows to the description of a change.
	Refine func(*Change)
	// Dir returns the folders that an item's command may run in, or that its path is relative to,
	// from the top of the repository. They may have variables. file is the path of the surface.
	// Nil, or no result, means the project folder: the one that has the file, or its dot-folder.
	Dir func(file string, item *Item) []string
	// Vars returns the variables that an item's command starts with, and the values of template
	// expressions by their text, such as "matrix.script". Items may share the result, so it is never modified.
	Vars func(file string, item *Item) map[string][]string
	// Mounts returns the folders, besides the top, at which an item's command finds the repository.
	Mounts func(item *Item) []string
	// Mentions finds the Command and Loads values within a file that is judged as a whole, such as
	// the sh steps of a Jenkinsfile. Shell scripts need none.
	Mentions func(text string) []Mention
	// Origins returns the registries that a lockfile or setting takes packages from, for Repository.BaseUses.
	Origins func(root *Item) []string

	compile  sync.Once
	keys     []Key
	patterns branch
}

// RuleAt returns the rule under which an item acts, and under which what it names is reached.
// origin is the rule of the item's file: the surface's own, or that of what leads to the file.
func (s *Surface) RuleAt(item *Item, origin Rule) Rule {
	if s.WhenOf != nil {
		origin.When = cmp.Or(s.WhenOf(item), origin.When)
	}
	return origin
}

// A Mention is a command or a path within code or prose.
type Mention struct {
	Role Role
	Text string
	// As is the surface that a file named by a Loads value is read as. Nil means as a script.
	As *Surface
	// When is the occasion, if that is not the file's.
	When When
}

// A Role is what a value does.
type Role uint8

// The roles. The numbers enter finding ids, so they never change, and their order means nothing.
const (
	Harmless Role = 0 // ignored
	Notice   Role = 1 // shown, never held
	Controls Role = 2 // decides what runs, or with what
	Command  Role = 3 // a shell command, or a list of them
	Program  Role = 4 // one command as words; the "args" beside it are its arguments
	Loads    Role = 5 // names code or config that the tool loads
	Allows   Role = 6 // a set of grants: adding one holds, removing one narrows
	Denies   Role = 7 // a set of refusals: removing one holds, adding one narrows
)

// Holds reports whether a change in this role holds, unless it only narrows.
func (r Role) Holds() bool { return r != Harmless && r != Notice }

// Acts reports whether the value itself runs, loads, grants or refuses something.
func (r Role) Acts() bool { return r.Holds() && r != Controls }

// A Key gives a role to the nodes that it matches.
type Key struct {
	// Match is glob patterns over the keys from the root. Lists take no segment: "steps/run"
	// matches the run of every step. A segment that ends in "..." matches once or several times in a row.
	Match string
	Role  Role
	// Overlay lays the key over the one that would apply without it, which still decides how the value is summed,
	// paired and divided into changes. It is how to learn more about values that already hold, and keep their ids.
	// Both roles must hold, and Set, Ordered and Whole are the other key's.
	Overlay bool
	// Verb says what the tool does with the value, if that is not the role's own word.
	Verb string
	// If narrows Match. The item has its Node and its parents, but no Kids yet.
	If func(*Item) bool
	// Unit is the word for a matched map, or for each element of a matched list, such as "task".
	// Findings are told unit by unit.
	Unit string
	// Set means that the order of a matched list is of no account, and one value equals a list of it.
	Set bool
	// Ordered means that the order of a matched map counts.
	Ordered bool
	// Whole reports a change anywhere below as one finding. Being empty then differs from being absent.
	Whole bool
	// Narrows makes a notice of a change that grants nothing.
	Narrows func(*Change) bool
	// Ignores drops a change that is harmless for a reason which takes other files to tell.
	Ignores func(*Change) bool
	// As is the surface that a file named by a Loads value is read as, which may be SameKind.
	// Nil means as a script.
	As *Surface
	// Names turns a Loads value into the paths that it may mean, from the top of the repository.
	// They may have variables and globs. file is the path of the surface. Nil takes the value
	// as a path from the surface's Dir; a path that is no file, such as a package's name, leads nowhere.
	Names func(file string, item *Item) []string
}

// SameKind is the As of a config that loads more of its own kind. It stands for the surface that has the key.
var SameKind = &Surface{}
