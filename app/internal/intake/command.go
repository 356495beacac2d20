package intake

import (
	"encoding/hex"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// parseCommand finds the command in a comment. kind is "" if there is none, and digest is "" unless
// an approval gives a well-formed one. A revocation outweighs an approval.
//
// A command is a line of its own that readers see as prose: one that is quoted, set as code or
// hidden in an HTML comment is only being talked about, or was pasted unseen.
func parseCommand(comment string) (kind gate.Kind, digest string) {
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
			return gate.Revoke, ""
		case strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t"):
		case words[1] == "approve" && digest == "":
			kind = gate.Approve
			if len(words) == 3 && isDigest(words[2]) {
				digest = words[2]
			}
		}
	}
	return kind, digest
}

// Revokes reports whether a comment has the command that withdraws approvals.
func Revokes(comment string) bool {
	kind, _ := parseCommand(comment)
	return kind == gate.Revoke
}

func isDigest(word string) bool {
	bytes, err := hex.DecodeString(word)
	return err == nil && len(bytes) == 16
}
