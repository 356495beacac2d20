package tree

import (
	"strings"
	"testing"
)

var settingsSamples = []struct {
	format     *Format
	text, want string
}{
	{XML, "<?xml version='1.1' encoding='ISO-8859-1'?>\n<a x='\xe9'>\n<b>1</b><!-- c --><n:c/>\n<b y='&lt;'> <![CDATA[&]]> </b></a>", "{a={x=é@2 b=1@3 c=@3 b={y=<@4 #text=&@4}}}"},
	{XML, "<!-- nothing -->", "@1"},
	{Plist, "<!DOCTYPE plist><plist version='1'><dict>\n<key>A</key><array><string>b</string></array>\n<key>C</key><true/></dict></plist>", "{A=[b@2] C=true@3}"},
	{INI, "; c\n@a:registry = \"b\"\n  export K='v'\n[s] # c\nk=1\nk: 2\nbare\n[s]\nx = a \\\n# c\n  --b=c", "{@a:registry=b@2 K=v@3 s={k=1@5 k=2@6 bare=@7 x=a --b=c@9}}"},
	{INI, "cache=C:\\\nshell=x", "{cache=C: shell=x@1 shell=x@2}"},
	{IndentedINI, "[s]\nk =\n  a=1\n\n  # c\n  b\nurl: x=y", "{s={k=a=1\nb@2 url=x=y@7}}"},
	{Properties, "! c \\\nu\\u0072l = a\\:\\\n   #b\nk\\ 1 v\\\\\nbare", "{url=a:#b@2 k 1=v\\@4 bare=@5}"},
}

func TestParseSettings(t *testing.T) {
	t.Parallel()
	for _, c := range settingsSamples {
		node, err := c.format.Parse("file", []byte(c.text))
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := show(node); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestSettingsThatDoNotParse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format     *Format
		text, want string
	}{
		{XML, strings.Repeat("<a>", 100_000), "levels of nesting"},
		{XML, "<a><b>", "unexpected EOF"},
		{XML, "a = b", "text outside"},
		{XML, "<!DOCTYPE a [<!ENTITY b SYSTEM 'b.xml'>]><a>&b;</a>", "adds content"},
		{XML, "<!DOCTYPE a [%b;]><a/>", "adds content"},
		{XML, "<!DOCTYPE a [<!ENTITY b 'c'><!ENTITY b 'd'>]><a>&b;</a>", "two values"},
		{XML, "<!DOCTYPE a [<!ENTITY b '&b;'>]><a>&b;</a>", "levels of nesting"},
		{YAML, "? [run]\n: a", "not plain text"},
		{XML, "<!DOCTYPE a [<!ATTLIST a run CDATA 'x'>]><a/>", "adds content"},
		{XML, "<?xml version='1.0' encoding='UTF-7'?><a/>", "declared encoding"},
		{Properties, `a = \u12`, "four hex digits"},
	} {
		if _, err := c.format.Parse("file", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want an error with %q", c.text, err, c.want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, c := range settingsSamples {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []*Format{XML, Plist, INI, IndentedINI, Properties} {
			node, err := format.Parse("file", []byte(text))
			if (node == nil) == (err == nil) {
				t.Fatalf("%s gave %v and %v", format.name, node, err)
			}
			node.Walk(func(n *Node) {
				if n.Line < 1 || n.Line > len(text)+1 {
					t.Errorf("%s put a node on line %d", format.name, n.Line)
				}
			})
		}
	})
}
