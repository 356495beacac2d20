package program

import "testing"

func TestEverySpellingOfAProgramHasOneName(t *testing.T) {
	t.Parallel()
	for word, want := range map[string]string{
		"/usr/bin/python3.13": "python", `C:\Tools\Node.EXE`: "node", "npm.cmd": "npm", "pip3": "pip", "tsx@4": "tsx",
		"${CURL}": "curl", `\curl`: "curl", "base64": "base64", "sqlite3": "sqlite3", "sha256sum": "sha256sum",
	} {
		if got := Name(word); got != want || !Known(got) {
			t.Errorf("Name(%q) = %q, want the known program %q", word, got, want)
		}
	}
}

func TestRowsAddUp(t *testing.T) {
	t.Parallel()
	if p := Of("python"); !p.Is(Interpreter) || !p.Is(Launcher) || p.Inline != "-c" || p.Module != "-m" {
		t.Errorf("python is %+v", p)
	}
	if !Of("uv run").Is(Wrapper) || Of("uv").Is(Wrapper) || Of("no-such-program").Traits != 0 {
		t.Error("a subcommand's traits are not its own")
	}
}
