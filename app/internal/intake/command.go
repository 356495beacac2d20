package intake

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// parseCommand finds the command in a comment. verb is "" if there is none. argument is an approval's digest, if that
// is well formed, or a rejection's reason. A rejection outweighs a revocation, and both an approval.
//
// A command is a line of its own that readers see as prose: one that is quoted, set as code or
// hidden in an HTML comment is only being talked about, or was pasted unseen.
func parseCommand(comment string) (verb gate.Verb, argument string) {
	var fence string // that opened the present code block
	hidden := false
	rest := comment // that follows the present line
	for line := range strings.Lines(comment) {
		rest = rest[len(line):]
		text := strings.TrimSpace(line)
		words := strings.Fields(strings.ToLower(text))
		switch {
		case fence != "":
			if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
				fence = ""
			}
		// Within a line, an opening that nothing closes is shown as it is.
		case hidden || strings.HasPrefix(text, "<!--") || strings.Contains(text, "<!--") && strings.Contains(rest, "-->"):
			hidden = strings.LastIndex(text, "-->") <= strings.LastIndex(text, "<!--")
		case strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"):
			fence = text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
		case len(words) < 2 || words[0] != "/holdgate":
		case words[1] == "revoke":
			verb, argument = gate.Revoke, ""
		case strings.TrimRight(words[1], ":,.!") == "reject":
			const longestReason = 500
			return gate.Reject, fmt.Sprintf("%.*s", longestReason, detectors.Printable(strings.Join(strings.Fields(text)[2:], " ")))
		case strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t"):
		case words[1] == "approve" && verb != gate.Revoke && argument == "":
			verb = gate.Approve
			if len(words) == 3 && isDigest(words[2]) {
				argument = words[2]
			}
		}
	}
	return verb, argument
}

// ActOfComment returns what a comment does. Its Verb is "" if it has no command.
func ActOfComment(id int64, body string, writer gate.Person, at time.Time) gate.Act {
	act := gate.Act{Method: policy.MethodComment, Ref: strconv.FormatInt(id, 10), Actor: writer, At: at}
	if act.Verb, act.Claim = parseCommand(body); act.Verb == gate.Reject {
		act.Claim, act.Note = "", act.Claim
	}
	return act
}

func isDigest(word string) bool {
	bytes, err := hex.DecodeString(word)
	return err == nil && len(bytes) == 16
}
