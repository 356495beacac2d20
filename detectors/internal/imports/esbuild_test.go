package imports

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

var corpus = flag.String("corpus", "", "a folder of JavaScript and TypeScript to compare with esbuild")

var loaders = map[string]api.Loader{
	".js": api.LoaderJSX, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
}

// importsByEsbuild returns the relative ones, or false if the text does not parse. It reads no file.
func importsByEsbuild(extension, text string) (names []string, parses bool) {
	var mutex sync.Mutex
	result := api.Build(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: text, Loader: loaders[extension]},
		Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNode, JSX: api.JSXPreserve,
		TsconfigRaw: `{"compilerOptions": {"verbatimModuleSyntax": true, "experimentalDecorators": true}}`,
		Plugins: []api.Plugin{{Name: "list", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				mutex.Lock()
				defer mutex.Unlock()
				names = append(names, args.Path)
				return api.OnResolveResult{External: true}, nil
			})
		}}},
	})
	return relative(names), len(result.Errors) == 0
}

func importsByReader(t *testing.T, extension, text string) (names []string) {
	t.Helper()
	budget := limit.NewBudget(t.Context())
	JavaScript.Read(budget, "/a"+extension, text, func(ref Reference) {
		if ref.Kind == Module {
			names = append(names, ref.Text)
		}
	})
	if budget.Err() != nil {
		t.Errorf("%.60q: %v", text, budget.Err())
	}
	return relative(names)
}

func relative(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, ".") })
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestImportsAreThoseOfARealParser(t *testing.T) {
	t.Parallel()
	// Each comes before an import, and has what looks like one.
	const decoy, after = "require('./no')", "; require('./yes') // `*/\n"
	for _, c := range []struct{ extension, before string }{
		{".js", "a = `${`" + decoy + "`}`"},
		{".js", "a = `${require('./inner')} " + decoy + "`"},
		{".js", "a = `${b({c: '`'}) /* ` */} ${/`/.test(d)}`"},
		{".js", "if (a) /`/.test(b)"},
		{".js", "for await (a of b) /'/.test(c)"},
		{".js", "a = (b) / 2; c = '/`'"},
		{".js", "for await(a of b) /'/.test(c)"},
		{".js", "class A { #in; b() { return this.#in / 2 + '/`' } }"},
		{".js", "a = b\n++/'/.lastIndex"},
		{".ts", "a = <string>b; require('./inner'); c = '</string>'"},
		{".ts", "a = <string>b\n" + strings.Repeat("async function c(): Promise<void> {}\n", 300)},
		{".js", "a = await (b) / 2; c = '/`'"},
		{".js", "a = b++ / 2; c = '/`'"},
		{".js", "a = b\n / 2; c = '/`'"},
		{".js", "a = b.in / 2; c = '/`'"},
		{".js", "a = [...typeof /`/]"},
		{".js", "a = b << c; d = '>`'"},
		{".js", "a = /[/`]/"},
		{".js", "#!/usr/bin/env node --a=`\n"},
		{".jsx", "a = <p>it's /* a ` mark</p>"},
		{".jsx", "a = <><b c='\\' d={require('./inner')} /> {e && <f>'</f>}</>"},
		{".ts", "a = b! / 2; c = '/`'"},
		{".ts", "a = <B>c; d = '</e>'"},
		{".ts", "const a = <B>(c: B) => `" + decoy + "`"},
		{".ts", "import type { A } from './no'; export type { B } from './no'; let c: typeof import('./no')"},
		{".ts", "import a = require('./inner')"},
		{".tsx", "const a = <B,>(c: B) => <d<B> e='f'>'</d>"},
	} {
		text := c.before + after
		want, parses := importsByEsbuild(c.extension, text)
		if got := importsByReader(t, c.extension, text); !parses || !slices.Contains(want, "./yes") || !slices.Equal(got, want) {
			t.Errorf("%s\ngot %q, esbuild has %q (parses: %t)", text, got, want, parses)
		}
	}
}

// TestCorpusHasNoMissedImport is the method of a figure in docs/figures.md.
func TestCorpusHasNoMissedImport(t *testing.T) {
	t.Parallel()
	if *corpus == "" {
		t.Skip("no -corpus")
	}
	files, imports, more := 0, 0, 0
	err := filepath.WalkDir(*corpus, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || OfFile(name) != JavaScript {
			return err
		}
		text, err := os.ReadFile(name)
		want, parses := importsByEsbuild(filepath.Ext(name), string(text))
		if err != nil || !parses {
			return err
		}
		got := importsByReader(t, filepath.Ext(name), strings.ReplaceAll(string(text), "\r\n", "\n"))
		files, imports = files+1, imports+len(want)
		for _, imported := range want {
			if !slices.Contains(got, imported) {
				t.Errorf("%s: %s is missed", name, imported)
			}
		}
		if got = slices.DeleteFunc(got, func(imported string) bool { return slices.Contains(want, imported) }); len(got) > 0 {
			more += len(got)
			t.Logf("%s: also %q", name, got)
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("%d files: %v", files, err)
	}
	t.Logf("%d files, %d imports, %d more than esbuild finds", files, imports, more)
}
