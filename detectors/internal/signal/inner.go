package signal

import (
	"iter"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// takesData has the programs whose arguments are known to be no command.
const takesData = program.Passive | program.Linter | program.Filter | program.Downloader | program.Sender | program.Database | program.Agent

// showsText matches what is named for printing or explaining its arguments, and the first word of a sentence.
var showsText = clue.Pattern(`^(?:[A-Z][a-z]+[:,]?|:|true|man|help|(?i:write-\w+|_*(?:(?:log|echo|print)[_:-]*)?` +
	`(?:log|echo|print|say|msg|message|info|debug|note|notice|warn|warning|err|error|die|fail|fatal|usage|success))[:,]?)$`)

// innerCommands yields each place among a program's arguments where a command may start. No table has
// every wrapper, so any program counts as one unless it is known to take data or to show text.
func innerCommands(c *command.Call) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(c.Args) == 0 || c.Is(takesData) || c.IsFunction() || showsText().MatchString(strings.Trim(c.Words[0].Text, "${}")) {
			return
		}
		previous := ""
		for i, word := range c.Args {
			name := program.Name(withoutTag(c, word))
			if startsCommand(c, previous, name, i+1 < len(c.Args)) && !yield(i) || name == "echo" || name == "printf" {
				return
			}
			previous = word
		}
	}
}

// toolImage matches an image of a publisher who names each after the tool that it starts.
var toolImage = clue.Pattern(`^((?:[\w.-]+/)?(?:hashicorp|opentofu|amazon|pulumi|bitnami|alpine)/[\w-]+):[\w.-]+$`)

// withoutTag leaves of such an image the name of its tool, and any other word as it is.
func withoutTag(c *command.Call, word string) string {
	if !c.Is(program.Remote) || !strings.Contains(word, ":") {
		return word
	}
	return toolImage().ReplaceAllString(word, "$1")
}

// startsCommand goes by the names that can bring a signal and are hardly anything but a program's.
// Others, such as "fetch" and "host", need a "--" before them.
func startsCommand(c *command.Call, previous, name string, hasArguments bool) bool {
	p, isRemote := program.Of(name), c.Is(program.Remote)
	switch {
	case previous == "--" && !isRemote && program.Known(name), p.Is(program.Database), name == "curl", name == "wget":
		return true
	case p.Is(program.Shell) && strings.HasSuffix(name, "sh"):
		// After a flag it is more often a choice, as in --language bash.
		return isRemote || hasArguments || !strings.HasPrefix(previous, "-")
	}
	return destructiveArguments()[name] != nil && (isRemote || hasArguments)
}
