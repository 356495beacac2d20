package tree

import (
	"fmt"
	"strings"
	"testing"
)

// show writes a tree with the line of each scalar.
func show(n *Node) string {
	var kids []string
	for _, kid := range n.Kids {
		kids = append(kids, strings.TrimPrefix(kid.Key+"="+show(kid), "="))
	}
	switch n.Kind {
	case Map:
		return "{" + strings.Join(kids, " ") + "}"
	case List, Stream, Code:
		return "[" + strings.Join(kids, " ") + "]"
	}
	return fmt.Sprintf("%s@%d", n.Text, n.Line)
}

func TestParse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format     *Format
		text, want string
	}{
		{JSON, "\ufeff{\"\\u0061\": [1,\r\n\"b\",], // c\r\"a\": true} // end", "{a=[1@1 b@2] a=true@3}"},
		{JSON, "{// c\u2028\"a\": 1\n}", "{a=1@2}"},
		{JSON, "\xff\xfe[\x001\x00]\x00", "[1@1]"},
		{YAML, "%YAML 1.2\n---\non: &x {a: 1, b: 2}\nm:\n  <<: *x\n  b: 3\n", "{on={a=1@3 b=2@3} m={a=1@3 b=3@6}}"},
		{YAML, "a: !reference [b]\n---\nc: d\n", "[{a={!reference=[b@1]}} {c=d@3}]"},
		{JSON, "// caf\xe9\n/* \xe9 */ [1]", "[1@2]"},
		{YAML, `["\uD83D\uDEA7", '\uD83D\uDEA7', "\\uD83D", "\ud83dx\uDEA7", \uD83D, "\U0000d83d\U0000dea7"]`,
			`[🚧@1 \uD83D\uDEA7@1 \uD83D@1 \uD83Dx\uDEA7@1 \uD83D@1 🚧@1]`},
		{YAML, "\"\\uD83D\\uDEA7\": |\n  \\x5C \"\\uD83D\"\n", "{🚧=\\x5C \"\\uD83D\"\n@1}"},
		{YAML, "# c\n%YAML 1.2\n%OTHER x\n---\na: \"b\n%c\"\n...\n%YAML 1.3\n---\nd: e\n", "[{a=b %c@5} {d=e@10}]"},
		{YAML, "a: &é [x, -]\nb: *é\nc: '*é [-]'", "{a=[x@1 -@1] b=[x@1 -@1] c=*é [-]@3}"},
		{YAML, "# caf\xe9\na: \"\xe9\uffff\"", "{a=é\uffff@2}"},
		{YAML, "? [a, b]\n: 1\nc: {{ d }}", "{[1:a1:b]=1@1 c={[1:d=0:]=@3}}"},
		{XML, "<?xml-model href='ibm.xsd'?><a>Caf&oslash;</a>", "{a=Cafø@1}"},
		{XML, "\n<?xml version='1.0' encoding='IBM437'?><a>b</a>", "{a=b@2}"},
		{XML, "<!DOCTYPE a [\n<?p it's?><!-- ] --><!ENTITY b '\"&c;\"'><!ENTITY c \"d\ne&amp;\"><!ATTLIST a x CDATA #IMPLIED>]>\n<a x=\"&b;\">\n<y>&c;<![CDATA[&c;]]></y></a>",
			"{a={x=\"d\ne&\"@4 y=d\ne&&c;@5}}"},
		{XML, "<!DOCTYPE a [<!ENTITY % p \"<!ENTITY b '&#60;c>d\ne</c>'>\">%p;]><a>&b;\n<f/></a>", "{a={c=d\ne@2 f=@3}}"},
		{TOML, "a.b = 1\n[[t]]\nx = 'y'\n[t.u]\nv = [{w = true}]\n[[t]]\n", "{a={b=1@1} t=[{x=y@3 u={v=[{w=true@5}]}} {}]}"},
		{GitConfig, "[Core] FSMonitor = a \\\n b ; c\n[filter.X]\nbare\n[url \"A\\\"b\"]\nk = \"#\"", "{core={fsmonitor=a  b@1} filter={x={bare=true@4}} url={A\"b={k=#@6}}}"},
		{Shell, "#!/bin/sh\n# c\nif a; then\n  b \\\n c\nfi\n", "[#!/bin/sh@1 if a; then@3 a@3 b c@4]"},
	} {
		node, err := c.format.Parse("file", []byte(c.text))
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := show(node); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestScriptMeaning(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, before, after string
		same                bool
	}{
		{"a.sh", "if a; then b; fi", "# c\nif a\nthen\n  b # d\nfi\n", true},
		{"a.sh", "echo '# a'", "echo '# b'", false},
		{"a.sh", "cat <<E\n# a\nE", "cat <<E\n# b\nE", false},
		{"a.sh", "#!/bin/sh\na", "#!/bin/sh -x\na", false},
		{"a.js", "f({a: 'b'}) // c", "/* d */\nf({\n  a: \"b\",\n})\n", true},
		{"a.js", "x = `\n// a\n`", "x = `\n// ${b()}\n`", false},
		{"a.js", "x = /[/*]/; a(); /* */", "x = /[/*]/; b(); /* */", false},
		{"a.js", "// a\n", "// a\u2028b()\n", false},
		{"a.js", "return a", "return\na", false},
		{"a.py", "if a:\n  b() # c\n", "if a:\n    # d\n    b()\n", true},
		{"a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", false},
		{"a.py", "a()", "# coding: utf-7\na()", false},
		{"a.rb", "x = <<~E\n# a\nE", "x = <<~E\n# b\nE", false},
		{"a.ps1", "a <# b #> c", "a c # d", true},
		{"a.ps1", "a#b", "a#c", false},
		{"a.groovy", "// a", `// \u000a b()`, false},
		{"a.rs", "f('\"'); // a", "f('\"'); // b", true},
		{"dockerfile.ci", "FROM a", "# b\n\nFROM a\n", true},
		{"dockerfile", "# syntax=a\nFROM a", "# syntax=b\nFROM a", false},
		{"dockerfile", "# a\n# syntax=b\nFROM a", "# syntax=b\nFROM a", false},
		{"hook", "#!/usr/bin/env python3\na() # b", "#!/usr/bin/env python3\na() # c", true},
	} {
		before, err := Script.Parse(c.name, []byte(c.before))
		if err != nil {
			t.Fatal(err)
		}
		after, err := Script.Parse(c.name, []byte(c.after))
		if err != nil {
			t.Fatal(err)
		}
		if same := before.Text == after.Text; same != c.same {
			t.Errorf("%s: %q and %q mean the same = %t, want %t", c.name, c.before, c.after, same, c.same)
		}
	}
}
