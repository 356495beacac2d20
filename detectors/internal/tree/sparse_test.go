package tree

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

func keepSlashed(_, value string) bool { return strings.Contains(value, "/") }

func keptPaths(n *Node, path string) (paths []string) {
	if n.Kind == String && keepSlashed(n.Key, n.Text) {
		return []string{path + "=" + n.Text}
	}
	for _, kid := range n.Kids {
		paths = append(paths, keptPaths(kid, path+"."+kid.Key)...)
	}
	return paths
}

// FuzzSparse checks that a quick reader never sees other values than the full parser does.
func FuzzSparse(f *testing.F) {
	f.Add("a:\n  '@b/c': {d: e/f, g: 1}\n  h:\n    - i/j\n  k: [l/m]\nn: \"o/p\"\n")
	f.Add("a: b/c\n  d/e\n")
	f.Add("---\na:\n- b: c/d\n  e:\n  - f/g\n  h: |\n    i/j\n\n    # k\n- [l/m,n]\n? o\n: p: q/r\n---\ns: &t u/v # w\n")
	f.Add("? a\n:\n b/c")
	f.Add(`{"a": [{"b\u0063": "d\/e"}, 1.5, null], "f": "g/h",}`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\x00\r") || !isPlainText(text) {
			t.Skip("decoding comes first")
		}
		compare := func(sparse func(string, Keep) (*Node, error), full func(_, _ string) (*Node, error)) {
			want, err := full("", text)
			if err != nil {
				return
			}
			got, err := sparse(text, keepSlashed)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(keptPaths(want, ""), keptPaths(got, "")); diff != "" {
				t.Error(diff)
			}
		}
		compare(SparseJSON, parseJSON)
		compare(SparseYAML, parseYAML)
	})
}

func TestLargeYAMLWithOddEntriesStaysSparse(t *testing.T) {
	t.Parallel()
	plain := strings.Repeat("- a: b\n  c:\n  - d\n", limit.Values.Max/4)
	root, err := SparseYAML("---\nw: x\n---\nlist:\n"+plain+"- note: |\n    e\n  url: f/g # h\n", keepSlashed)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"..list..url=f/g"}, keptPaths(root, "")); diff != "" {
		t.Error(diff)
	}
}
