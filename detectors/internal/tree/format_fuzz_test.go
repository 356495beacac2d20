package tree

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// checkReading checks what every format promises: an error or a tree, lines that are in the file,
// and the same tree when the file is saved with CRLF.
func checkReading(t *testing.T, format *Format, name, text string) error {
	t.Helper()
	root, err := format.Parse(name, []byte(text))
	if err != nil {
		return err
	}
	if root == nil {
		t.Fatal("neither a tree nor an error")
	}
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\u0085\u2028\u2029") {
		return nil
	}
	// A parser may place an empty value on the line after the last.
	last := strings.Count(text, "\n") + 2
	root.Walk(func(n *Node) {
		if n.Line < 0 || n.Line > last {
			t.Errorf("%q is on line %d", n.Text, n.Line)
		}
	})
	// To a shell, a carriage return after a backslash changes where the line ends.
	if strings.Contains(text, "\\\n") {
		return nil
	}
	saved, err := format.Parse(name, []byte(strings.ReplaceAll(text, "\n", "\r\n")))
	// The time of a diff doubles with each level of a tree.
	if !reflect.DeepEqual(root, saved) {
		t.Errorf("with CRLF: error %v, tree (-LF +CRLF):\n%s", err, cmp.Diff(root, saved))
	}
	return nil
}

func fuzzReading(f *testing.F, format *Format, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { _ = checkReading(t, format, "file", text) })
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, true, null, "\u0062\""], "a": {}}`)
	f.Add("// c\u2028{/* [ */ \"a\": [1,],\r} // end")
	f.Fuzz(func(t *testing.T, text string) {
		err := checkReading(t, JSON, "file", text)
		if err != nil && !errors.Is(err, ErrTooDeep) && json.Valid([]byte(text)) {
			t.Errorf("valid JSON is refused: %v", err)
		}
	})
}

func FuzzYAML(f *testing.F) {
	fuzzReading(f, YAML, "%YAML 1.2\n---\na: &x {b: [1, 'c']}\nd:\n  <<: *x\n  e: |\n    f\n---\n- !tag [g]\n", "? [a]\n: &x [*x]\n",
		"%YAML 1.3\n---\n? [a, b]\n: &é [\"\\uD83D\\uDEA7\", \\uD83D, -]\n")
}

func FuzzTOML(f *testing.F) {
	fuzzReading(f, TOML, "a.b = 1\n[[t]]\nx = '''\ny'''\n[t.u]\nv = [{w = true}, 1979-05-27] # c\n[[t]]\n")
}

func FuzzGitConfig(f *testing.F) {
	fuzzReading(f, GitConfig, "[core] pager = a \\\n b ; c\n[filter.x]\nbare\n[url \"a\\\"b\"]\nk = \"#\\n\"\n")
}

func FuzzShell(f *testing.F) {
	fuzzReading(f, Shell, "#!/bin/bash\n# c\nf() { a \"$(b `c`)\" | d; }\ncat <<E\n${x:-y}\nE\ncase $1 in a) ((i++));; esac\n")
}

func FuzzScriptLexer(f *testing.F) {
	for i := range languages {
		f.Add(uint(i), "a('b', \"c\\\"\", `${d}`) # e\n  /* f */ x = /[/]/ // g\n-- h\n<# i #> r#\"j\"# '''k''' [[l]]\n")
	}
	f.Fuzz(func(t *testing.T, language uint, text string) {
		_ = checkReading(t, Script, "file."+languages[language%uint(len(languages))].tags[0], text)
		for _, file := range strings.Fields("eslint.config.ts docs/conf.py setup.py build.gradle build.gradle.kts gemfile main.go") {
			if Alike(file, []byte(text), []byte("run()\n"+text)) {
				t.Errorf("%s is alike with a call added", file)
			}
		}
	})
}

func FuzzXMLEntities(f *testing.F) {
	fuzzReading(f, XML, "<?xml version='1.0'?><!DOCTYPE a [<!ENTITY % p \"<!ENTITY b '&#60;c>&d;</c>'>\">%p;\n<!ENTITY d 'e\n&oslash;'>]>\n<a f='&d;'>&b;<!-- &b; --></a>")
}

// FuzzYAMLRespelling checks that respelling changes nothing in a file that needs none.
func FuzzYAMLRespelling(f *testing.F) {
	f.Add("a: ['\\uD83D', \"\\\\uD83D \\x5C\", '*é [-]']\nb: |\n  %c &é\n")
	f.Fuzz(func(t *testing.T, text string) {
		want, err := loadYAML(text, "")
		// A key may grow past the length that YAML allows, and the parser would read UTF-16 by itself.
		if err != nil || len(text) > 100 || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\u0085\u2028\u2029") {
			t.Skip()
		}
		if got, err := loadYAML(respellYAML(text)); err == nil && !reflect.DeepEqual(want, got) {
			t.Error(cmp.Diff(want, got))
		}
	})
}
