package policy_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/holdgate/holdgate/detectors/policy"
)

const everyKey = `mode: observe
profile: strict
strict_for: [bots, "@agent"]
hold: ["infra/**"]
allow:
  - "examples/**"
  - {paths: ["docs/**"], rules: ["agent/*"], reason: "déjà lu"}
routine: {action_bumps: 7d}
approval:
  by: ["@maintainer", "@org/security"]
  count: 2
  methods: [review]
  self: never
branches: ["release/*"]
comment: false
ci:
  cancel: no
  approve_forks: True
deploy:
  always: [production]
`

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse([]byte(text))
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return p
}

func TestParseEveryKey(t *testing.T) {
	t.Parallel()
	want := &policy.Policy{
		Mode:      policy.ModeObserve,
		Profile:   policy.ProfileStrict,
		StrictFor: []string{"bots", "agent"},
		Hold:      []string{"infra/**"},
		Allow: []policy.Allowance{
			{Paths: []string{"examples/**"}, Line: 6},
			{Paths: []string{"docs/**"}, Rules: []string{"agent/*"}, Reason: "déjà lu", Line: 7},
		},
		Routine: policy.Routine{ActionBumps: 7 * 24 * time.Hour},
		Approval: policy.Approval{
			By:      []policy.Approver{{Account: "maintainer"}, {Account: "org", Team: "security"}},
			Count:   2,
			Methods: []policy.Method{policy.MethodReview},
			Self:    policy.SelfNever,
		},
		Branches: []string{"release/*"},
		CI:       policy.CI{ApproveForks: true},
		Deploy:   policy.Deploy{Always: []string{"production"}},
	}
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(everyKey)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"clean":           everyKey,
		"BOM":             "\ufeff" + everyKey,
		"CRLF":            strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(everyKey, "\n", "\r"),
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"no last newline": strings.TrimSpace(everyKey),
		"closing marker":  everyKey + "---\n",
	} {
		if diff := cmp.Diff(want, parse(t, text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestParseDefaults(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "\ufeff", "# nothing\n", "---\n", "{}", "hold:\napproval:\n  count:\n",
		`{mode: enforce, profile: default, strict_for: [], hold: [], allow: [], routine: {}, branches: [], comment: true,
		  approval: {by: [], count: 1, methods: [button, review, comment], self: button},
		  ci: {cancel: true, approve_forks: false}, deploy: {always: []}}`,
	} {
		if diff := cmp.Diff(policy.Default(), parse(t, text)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestParseAnchors(t *testing.T) {
	t.Parallel()
	got := parse(t, `hold: &docs [docs/]
allow:
  - &prose {paths: *docs, rules: agent/*}
  - {paths: site/, <<: *prose}
  - {<<: [{reason: first}, {reason: second}, *prose]}
  - *prose
`).Allow
	docs, agent := []string{"docs/**"}, []string{"agent/*"}
	want := []policy.Allowance{
		{Paths: docs, Rules: agent, Line: 3},
		{Paths: []string{"site/**"}, Rules: agent, Line: 4},
		{Paths: docs, Rules: agent, Reason: "first", Line: 5},
		{Paths: docs, Rules: agent, Line: 6},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseErrors(t *testing.T) {
	t.Parallel()
	tests := []struct {
		text string
		line int
		want string
	}{
		{"mode: enforce\napprovals: {}", 2, `unknown key "approvals" in the policy; did you mean "approval"?`},
		{"ci:\n  approve-forks: true", 2, `did you mean "approve_forks"?`},
		{"Mode: observe", 1, `did you mean "mode"?`},
		{"approval:\n  teams: []", 2, "expected one of: by, count, methods, self"},
		{"allow:\n  - path: a", 2, `did you mean "paths"?`},
		{"\"\\e[2J\": 1", 1, `"\x1b[2J"`},
		{"mode: obsreve", 1, `did you mean "observe"?`},
		{"mode: [observe]", 1, "a single value"},
		{"mode:observe", 1, "a space after each colon"},
		{"- hold", 1, "the policy must be a mapping"},
		{"comment: maybe", 1, "neither true nor false"},
		{"approval: {count: 0}", 1, "1 or more"},
		{"approval: {count: 1.5}", 1, "whole number"},
		{"approval: {methods: []}", 1, "methods is empty"},
		{"approval:\n  methods:\n    - button\n    - reviews", 4, `did you mean "review"?`},
		{"approval: {by: [maintainer]}", 1, `write "@login"`},
		{"approval: {by: ['@org/..']}", 1, `write "@login"`},
		{"approval:\n  by: [@maintainer]", 2, `quotes around a value that starts with "@"`},
		{"strict_for: ['@org/team']", 1, "not a login"},
		{"routine: {action_bumps: 7}", 1, "such as 7d"},
		{"routine: {action_bumps: 0d}", 1, "such as 7d"},
		{"routine: {action_bumps: 999999999999d}", 1, "such as 7d"},
		{"hold:\n  - **/*.tf", 2, `quotes around a glob`},
		{"hold:\n  - *.tf", 2, `quotes around a glob`},
		{"hold:\n  - a\n  -\n", 3, "empty value"},
		{"hold: ['a[']", 1, "not a glob"},
		{"hold: ['!a']", 1, "cannot be negated"},
		{"hold: !docs/**", 1, `cannot start with "!"`},
		{`hold: ['infra\**']`, 1, "backslash"},
		{"hold: [../a]", 1, "from the top"},
		{"allow:\n  - rules: [a]", 2, "no paths"},
		{"allow:\n  - {paths: a, rules: []}", 2, "rules is empty"},
		{"hold: [a]\nmode: enforce\nhold: [b]", 3, "already set on line 1"},
		{"mode: enforce\n---\nmode: observe", 2, "second document"},
		{"mode:\u00a0observe\nprofile: strict", 2, "a plain space follows each colon"},
		{"```yaml\nmode: observe\n```", 1, "Markdown fence"},
		{"ci:\n\tcancel: true", 2, "indent with spaces"},
		{"hold: [a,\nmode: enforce\n", 3, "from line 1"},
		{"# caf\xe9\nmode: enforce", 0, "save the file as UTF-8"},
		{"ci: &a {<<: *a}", 0, "stand for itself"},
		{"hold: &a [*a]", 0, "levels of nesting"},
		{"hold: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), 0, "levels of nesting"},
		{"hold: " + strings.Repeat("[", 20000), 1, "depth"},
		{"hold: [&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 1000) + "]", 0, "aliases, entities and key paths written out"},
		{strings.Repeat("#", 2<<20+1), 0, "larger than 2 MiB"},
	}
	for _, test := range tests {
		p, err := policy.Parse([]byte(test.text))
		var got *policy.Error
		if p != nil || !errors.As(err, &got) || got.Line != test.line || !strings.Contains(got.Message, test.want) {
			t.Errorf("Parse(%.60q) = %v; want %q on line %d", test.text, err, test.want, test.line)
		}
	}
}

func TestManualsExample(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	if got := parse(t, example).Approval.Count; got != 2 {
		t.Errorf("count = %d, want 2", got)
	}
	if _, err := policy.Parse([]byte("\napprovals:")); err == nil || !strings.Contains(string(manual), err.Error()) {
		t.Errorf("the manual does not show the error %v", err)
	}
}
