package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var (
	codeBlock      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan       = regexp.MustCompile("`[^`\n]*`")
	relativeLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading        = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	manualPatterns = []string{"../../*.md", "../../docs/*.md", "../../detectors/*.md", "../../detectors/internal/*/*.md", "../../fixtures/*/*.md", "e2e/*.md"}
)

// manual returns the text of each Markdown page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range manualPatterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[path] = string(text)
		}
	}
	return pages
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(notInAnAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestManualsLinksResolve(t *testing.T) {
	t.Parallel()
	pages, anchorsOf := manual(t), map[string][]string{}
	for path, page := range pages {
		anchorsOf[path] = anchors(page)
	}
	for path, page := range pages {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(page, ""), "")
		for _, link := range relativeLink.FindAllStringSubmatch(prose, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchorsOf[target], anchor) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

func TestManualsCommandsParse(t *testing.T) {
	t.Parallel()
	count := 0
	for path, page := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
			if block[1] != "sh" {
				continue
			}
			for _, arguments := range holdgateCalls(t, block[2]) {
				count++
				parser, err := newParser(t.Context(), arguments)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := parser.Parse(arguments); err != nil {
					t.Errorf("%s: holdgate %s: %v", path, strings.Join(arguments, " "), err)
				}
			}
		}
	}
	if count == 0 {
		t.Error("no command was found")
	}
}

// holdgateCalls returns the arguments of each call of holdgate in a script. A variable stands for its own name.
func holdgateCalls(t *testing.T, script string) (calls [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, script)
	}
	config := &expand.Config{Env: expand.FuncEnviron(func(name string) string { return name })}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, word.Lit())
		}
		for _, program := range [][]string{{"holdgate"}, {"go", "run", "./cmd/holdgate"}} {
			if len(words) >= len(program) && slices.Equal(words[:len(program)], program) {
				arguments, err := expand.Fields(config, call.Args[len(program):]...)
				if err != nil {
					t.Fatalf("%v in:\n%s", err, script)
				}
				calls = append(calls, arguments)
			}
		}
	}
	return calls
}
