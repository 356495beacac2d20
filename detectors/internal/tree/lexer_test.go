package tree

import (
	"slices"
	"strings"
	"testing"
)

var passages = []struct {
	syntax *Syntax
	text   string
	want   []string
}{
	{JavaScript, "a = /[`']/; b('c') // d\n`e\nf`", []string{"c", "// d", "e\nf"}},
	{JavaScript, "a = 'b\n/* c\nd = /[ \"e\"", []string{"e"}},
	{JavaScript, "`a ${b ? `c://${d}` : ''}` + `${` + 'e'", []string{"a ${b ? `c://${d}` : ''}", "${", "e"}},
	{Python, "'''a\n'b''' # c\n\"\"\"d", []string{"a\n'b", "# c", ""}},
	{Ruby, "<<~A\n it's\nA\n`b`# c\n=begin\nd\n=end", []string{"b", "# c", "=begin\nd\n=end"}},
	{PowerShell, "a#b <# c #> 'd`' @\"\n\"e\"\n\"@", []string{"<# c #>", "d`", "\n\"e\""}},
	{CMake, "#[[a\nb]] #[[c\n\"d\"", []string{"#[[a\nb]]", "#[[c", "d"}},
	{CFamily, "@\"a\nb\" /* /* c */ d", []string{"a\nb", "/* /* c */"}},
	{AnyLanguage, "a//b # c\nd // e", []string{"# c", "// e"}},
}

func TestPassages(t *testing.T) {
	t.Parallel()
	for _, test := range passages {
		var got []string
		for p := range test.syntax.Passages(test.text) {
			got = append(got, test.text[p.Start:p.End])
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q, want %q", test.text, got, test.want)
		}
	}
}

func FuzzPassages(f *testing.F) {
	for _, test := range passages {
		f.Add(test.text)
	}
	syntaxes := append([]*Syntax{CMake, CFamily, AnyLanguage}, languages...)
	f.Fuzz(func(t *testing.T, text string) {
		for _, syntax := range syntaxes {
			syntax.read(text)
			done := 0
			for p := range syntax.Passages(text) {
				if p.Start < done || p.End < p.Start || p.End > len(text) {
					t.Fatalf("%+v after offset %d", p, done)
				}
				done = p.End
			}
		}
	})
}

func BenchmarkPassages(b *testing.B) {
	for name, part := range map[string]string{"code": "a('b', 1) // c\n", "open comments": "/* a ", "open patterns": "=/[", "open templates": "`${"} {
		text := strings.Repeat(part, 10<<20/len(part))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				JavaScript.Passages(text)(func(Passage) bool { return true })
			}
		})
	}
}
