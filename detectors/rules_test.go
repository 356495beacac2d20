package detectors_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var update = flag.Bool("update", false, "rewrite the generated pages of the manual")

func TestRulesAreWellDeclared(t *testing.T) {
	t.Parallel()
	validID := regexp.MustCompile(`^[a-z0-9-]+/[a-z0-9-]+$`)
	docs := map[string]string{}
	for _, declared := range detectors.Declarations() {
		if doc, repeated := docs[declared.ID]; repeated && doc != declared.Doc {
			t.Errorf("%s has two docs:\n%s\n%s", declared.ID, doc, declared.Doc)
		}
		docs[declared.ID] = declared.Doc
		if !validID.MatchString(declared.ID) {
			t.Errorf("the id %q is not family/thing", declared.ID)
		}
		if strings.TrimSpace(declared.Doc) == "" || declared.Tool == "" {
			t.Errorf("%s has no doc or no tool", declared.ID)
		}
		if declared.When.Words() == "" {
			t.Errorf("%s has the unknown occasion %q", declared.ID, declared.When)
		}
	}
}

func TestRulesMergeThePathsOfTheirSurfaces(t *testing.T) {
	t.Parallel()
	rules := detectors.Rules()
	for _, declared := range detectors.Declarations() {
		at, found := slices.BinarySearchFunc(rules, declared.Rule, func(rule detectors.Rule, want surface.Rule) int { return strings.Compare(rule.ID, want.ID) })
		if !found {
			t.Fatalf("%s is not listed in order", declared.ID)
		}
		for pattern := range strings.FieldsSeq(declared.Paths) {
			if !slices.Contains(rules[at].Paths, pattern) {
				t.Errorf("%s lacks the path %s", declared.ID, pattern)
			}
		}
	}
}

func TestEveryRuleHasASample(t *testing.T) {
	t.Parallel()
	// These need a policy or a limit, which a sample cannot have. scan_test.go covers them.
	exercised := map[string]bool{"holdgate/limit": true, "holdgate/listed": true, "holdgate/broken-policy": true}
	for _, sample := range samples(t) {
		for _, want := range sample.Want {
			exercised[want.Rule] = true
		}
	}
	for _, rule := range detectors.Rules() {
		if !exercised[rule.ID] {
			t.Errorf("no sample in fixtures/changes exercises %s", rule.ID)
		}
		delete(exercised, rule.ID)
	}
	for id := range exercised {
		t.Errorf("%s is reported, but Rules does not list it", id)
	}
}

func TestRuleReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	checkPage(t, "../docs/rules.md", ruleReference(detectors.Rules()))
}

func checkPage(t *testing.T, page, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
		t.Errorf("run `go test ./detectors -run Reference -update` (-want +got):\n%.2000s", diff)
	}
}

const referenceHeading = `# Rules

<!-- Generated from the rules' declarations by: go test ./detectors -run Reference -update -->

Every finding names one of these rules. ` + "`holdgate explain RULE`" + ` prints the same text, and the
[policy](policy.md) can allow a rule under chosen paths. [What holds](what-holds.md) gives the principles.

The occasion is the usual one. The severity is that of a hold that gains nothing and is not contained; [power and gains](severity.md) decide each finding's. Paths match in any letter
case: ` + "`*` is any part of a name, `**` any number of folders, and `{a,b}`" + ` either choice.

| Rule | Tool | Applies | Severity |
|---|---|---|---|
`

func ruleReference(rules []detectors.Rule) string {
	var index, entries strings.Builder
	for _, rule := range rules {
		anchor := strings.ReplaceAll(rule.ID, "/", "")
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s | %s | %s |\n", rule.ID, anchor, rule.Tool, rule.Occasion(), rule.Severity)
		fmt.Fprintf(&entries, "\n## %s\n\n%s\n", rule.ID, rule.Doc)
		if len(rule.Paths) > 0 {
			fmt.Fprintf(&entries, "\n```\n%s\n```\n", strings.Join(rule.Paths, "\n"))
		}
	}
	return referenceHeading + index.String() + entries.String()
}
