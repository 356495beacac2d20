package detectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

func TestLimitsHoldAndAreNamed(t *testing.T) {
	t.Parallel()
	many := fixtures.Files{}
	for i := range 100_001 {
		many[fmt.Sprintf("d%d/f%d", i%10, i/10)] = fixtures.File{}
	}
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		aliases += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	outOfCalls := change(nil, fixtures.Plain(".envrc", "# only a comment\n"))
	outOfCalls.Head = failing{outOfCalls.Head, fmt.Errorf("%w: 1,000 API calls", detectors.ErrLimit)}
	for _, c := range []struct {
		name   string
		change detectors.Change
	}{
		{"100,000 changed files", change(nil, many)},
		{"200 nested folders", change(nil, fixtures.Plain(strings.Repeat("d/", 300)+"f", ""))},
		{"2 MiB", change(nil, fixtures.Plain(".envrc", strings.Repeat("#\n", 1<<20+1)))},
		{"200 levels", change(nil, fixtures.Plain(".vscode/settings.json", strings.Repeat("[", 1<<20)))},
		{"200 levels", change(nil, fixtures.Plain(".envrc", strings.Repeat("$(", 1<<19)))},
		{"200 levels", change(nil, fixtures.Plain(".envrc", strings.Repeat("a|", 1<<14)+"a"))},
		{"200 levels", change(nil, fixtures.Plain(workflowPath, "a: &a [*a]"))},
		{"200 levels", change(nil, fixtures.Plain("lefthook.toml", strings.Repeat("a.", 300)+"a = 1"))},
		{"million YAML nodes", change(nil, fixtures.Plain(workflowPath, aliases))},
		{"1,000 API calls", outOfCalls},
	} {
		held := scan(t, c.change).Held()
		if len(held) != 1 || !strings.Contains(held[0].Summary, c.name) {
			t.Errorf("want one hold that names %q, got %.300v", c.name, fmt.Sprint(held))
		}
	}
}

func TestSmallChangesThatMultiplyHoldAtALimit(t *testing.T) {
	t.Parallel()
	links := fixtures.Files{}
	for i := range 60 {
		links[fmt.Sprintf("d%d/.vscode", i)] = fixtures.File{Mode: detectors.ModeSymlink, Text: ".."}
	}
	long := strings.Repeat("k", 100_000)
	for name, c := range map[string]struct {
		head  fixtures.Files
		limit string
	}{
		"links to each other": {links, "100,000 paths behind symlinks"},
		"a long key":          {fixtures.Plain(".vscode/settings.json", `{"`+long+`": {`+strings.Repeat(`"a": 1,`, 1000)+`}}`), "32 MiB"},
		"a long alias":        {fixtures.Plain(".github/workflows/ci.yml", "a: &a "+long+"\nb: ["+strings.Repeat("*a,", 1000)+"]"), "32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, f := range scan(t, change(fixtures.Files{}, c.head)).Held() {
				if strings.Contains(f.Summary, c.limit) {
					return
				}
			}
			t.Errorf("no hold names the limit of %s", c.limit)
		})
	}
}

func TestTooManyReachedFilesHold(t *testing.T) {
	t.Parallel()
	base := fixtures.Plain(workflowPath, workflowRunning("for f in s/*.sh; do sh $f; done"))
	head := fixtures.Plain(workflowPath, base[workflowPath].Text, "notes.txt", "hi\n")
	for i := range 2001 {
		name := fmt.Sprintf("s/%d.sh", i)
		base[name], head[name] = fixtures.File{}, fixtures.File{}
	}
	if held := scan(t, change(base, head)).Held(); len(held) != 1 || !strings.Contains(held[0].Summary, "2,000 reached files") {
		t.Errorf("held %+v, want the limit", held)
	}
}
