package imports

import (
	"context"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

func TestNestingAndDoublingEndInALimit(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"brackets":  "exec" + strings.Repeat("(", 1<<20),
		"lists":     "a = " + strings.Repeat("[", 1<<20),
		"templates": strings.Repeat("`${", 1<<20),
		"elements":  strings.Repeat("=<a>{", 1<<20),
		"rereading": strings.Repeat("`${", limit.Levels-1) + strings.Repeat("a ", 1<<20),
		"embedding": "a = " + strings.Repeat("`${", limit.Levels-1) + strings.Repeat("a ", 1<<20) + strings.Repeat("}`", limit.Levels-1),
		"doubling":  "a = 'b'\n" + strings.Repeat("a = a + a\n", 100),
	} {
		budget := limit.NewBudget(t.Context())
		if JavaScript.Read(budget, "/a.jsx", text, func(Reference) {}); budget.Err() == nil {
			t.Errorf("%s: no limit was met", name)
		}
	}
}

func TestCommandsBuiltInCode(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{
		"exec(`run-p ${all.map((w) => `'build ${w}'`).join(' ')}`)": "run-p 'build ?' 'build ?'",
		"exec('run-p ' + all.map(w => 'build:' + w).join(' '))":     "run-p build:? build:?",
		"exec(`run-p ${all.map(w => { return w }).join(' ')} a`)":   "run-p ? a",
		"exec(`run-p ${all.map(String).join(' ')} a`)":              "run-p ? a",
		"exec('make', { stdio: 'inherit', cwd: 'a' })":              "make",
		"spawn('make', targets, { stdio: 'inherit' })":              `make "?"`,
		"new Deno.Command('make', { args: targets })":               `make "?"`,
		"exec(`sh ${`ci/${'a'}`}.sh`)":                              "sh ci/a.sh",
		"exec(`${pick({a: 1})}; sh a.sh`)":                          "?; sh a.sh",
	} {
		got := map[string]bool{}
		JavaScript.Read(limit.NewBudget(t.Context()), "/a.js", code, func(ref Reference) {
			got[strings.ReplaceAll(strings.TrimSpace(ref.Text), command.Unknown, "?")] = true
		})
		if len(got) != 1 || !got[want] {
			t.Errorf("%s: got %v, want %q", code, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"import a, {type b} from './a'\nconst r = path.join(__dirname, '..')\nexec(`sh ${r}/a`, {cwd: r})",
		"a = `${b(`c${/`/}`)}` + <d e='f' {...g}>it's {<h/>}</d>; if (i) /'/",
		"from . import (a, b)\nif TYPE_CHECKING:\n  import c\nsys.path.insert(0, Path(__file__).parents[1] / f'{a}')",
		"$:.unshift 'a'\nDir['*.rb'].each { |f| load f }\nsystem \"#{a}\", `b`",
		"import (a \"b\")\nmod a;\n#[path = \"b\"]\nCommand::new(\"a\").args(&[\"b\"]);\nc.arg(\"d\"); set_current_dir(\"e\")",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, language := range languages {
			language.Read(limit.NewBudget(context.Background()), "/a/b.tsx", text, func(ref Reference) {
				if ref.Kind == 0 || ref.Text == "" {
					t.Errorf("an empty reference: %+v", ref)
				}
			})
		}
	})
}
