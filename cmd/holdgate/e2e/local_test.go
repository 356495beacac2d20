package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var checkoutFolder = flag.String("checkout", "", "a git checkout with its dependencies installed, for BenchmarkLocal")

// BenchmarkLocal times whole processes. It writes one file in the checkout, as an agent would, and removes it.
//
//	go test ./cmd/holdgate/e2e -run '^$' -bench Local -checkout ~/vite
func BenchmarkLocal(b *testing.B) {
	if *checkoutFolder == "" {
		b.Skip("-checkout names no folder")
	}
	home, file := b.TempDir(), filepath.Join(*checkoutFolder, "benchmark-notes.ts")
	defer os.Remove(file)
	run := func(b *testing.B, input string, arguments ...string) {
		command := exec.CommandContext(b.Context(), binary, arguments...)
		command.Dir, command.Stdin, command.Env = *checkoutFolder, strings.NewReader(input), []string{"HOME=" + home}
		if output, err := command.CombinedOutput(); err != nil || input != "" && len(output) > 0 {
			b.Fatalf("%v: %s", err, output)
		}
	}
	event := func(name, more string) string {
		return fmt.Sprintf(`{"session_id": "s", "cwd": %q, "hook_event_name": %q%s}`, *checkoutFolder, name, more)
	}
	writes := 0
	write := func(b *testing.B) {
		writes++
		content := fmt.Sprintln("export const count =", writes)
		run(b, event("PreToolUse", fmt.Sprintf(`, "tool_name": "Write", "tool_input": {"file_path": %q, "content": %q}`, file, content)), "hook", "claude-code")
		check(b, os.WriteFile(file, []byte(content), 0o600))
	}
	for _, c := range []struct {
		name string
		do   func(*testing.B)
	}{
		{"first-write", func(b *testing.B) { check(b, os.RemoveAll(filepath.Join(home, ".local"))); write(b) }},
		{"write", write},
		{"command", func(b *testing.B) {
			run(b, event("PreToolUse", `, "tool_name": "Bash", "tool_input": {"command": "ls"}`), "hook", "claude-code")
		}},
		{"end-of-turn", func(b *testing.B) { run(b, event("Stop", ""), "hook", "claude-code") }},
		{"worktree", func(b *testing.B) { run(b, "", "scan", "--worktree") }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.do(b)
			}
		})
	}
}
