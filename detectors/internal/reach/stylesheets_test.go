package reach

import (
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors/internal/surface"
)

func FuzzStylesheet(f *testing.F) {
	f.Add("@import './a' layer(b);\n/* @plugin 'c'; */ a { b: '@config' }\n@reference \"../d.css\";")
	f.Add("@plugin './a.js' { b: c }\n@config /* ; */ \"./d\";\n.\\@plugin { e: url(\"f\\\"\") }")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := parseDirectives(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, list := range root.Kids {
			for _, directive := range list.Kids {
				if directive.Line < 1 || directive.Line > strings.Count(text, "\n")+1 {
					t.Errorf("%q is on line %d", directive.Text, directive.Line)
				}
				for _, key := range stylesheet.Keys {
					key.Names("a/b.css", &surface.Item{Node: directive})
				}
			}
		}
		// Nothing that follows a directive can hide it.
		if led, _ := parseDirectives("@plugin './z';" + text); len(led.Get("plugin").Kids) != 1+len(root.Get("plugin").Items()) {
			t.Errorf("a first directive gives %q", led.Get("plugin").Strings())
		}
	})
}
