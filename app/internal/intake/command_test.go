package intake

import (
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
)

func TestParseCommand(t *testing.T) {
	t.Parallel()
	digest := strings.Repeat("0f", 16)
	approve := "/holdgate approve " + digest
	for _, test := range []struct {
		comment string
		verb    gate.Verb
		digest  string
	}{
		{approve, gate.Approve, digest},
		{"Read it.\r\n\r\n " + strings.ToUpper(approve) + "\u00a0\r\nThanks", gate.Approve, digest},
		{"```\ncode\n```\n<!-- note -->\n" + approve, gate.Approve, digest},
		{"/holdgate approve", gate.Approve, ""},
		{approve[:len(approve)-2], gate.Approve, ""},
		{approve + " is what I will not say", gate.Approve, ""},
		{"/holdgate revoke", gate.Revoke, ""},
		{approve + "\n/holdgate revoke on second thoughts", gate.Revoke, ""},
		{"There is a `<!--` in the file.\n/holdgate revoke", gate.Revoke, ""},
		{"<!-- never closed\n" + approve, "", ""},
		{"Looks good", "", ""},
		{"Please write " + approve, "", ""},
		{"> " + approve, "", ""},
		{"`" + approve + "`", "", ""},
		{"    " + approve, "", ""},
		{"```sh\n" + approve + "\n```", "", ""},
		{"````\n```\n" + approve + "\n````", "", ""},
		{"Fine <!--\nunseen\n" + approve + "\n-->", "", ""},
	} {
		if verb, digest := parseCommand(test.comment); verb != test.verb || digest != test.digest {
			t.Errorf("%q: got %q %q, want %q %q", test.comment, verb, digest, test.verb, test.digest)
		}
	}
}
