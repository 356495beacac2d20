package tree

import (
	"regexp"
	"strings"
	"testing"
)

var edit = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

func checkAlike(t *testing.T, want bool, cases map[string][]string) {
	t.Helper()
	for file, texts := range cases {
		for _, text := range texts {
			before, after := []byte(edit.ReplaceAllString(text, "$1")), []byte(edit.ReplaceAllString(text, "$2"))
			if Alike(file, before, after) != want || Alike(file, after, before) != want {
				t.Errorf("%s: alike is not %v: %q", file, want, text)
			}
		}
	}
}

func TestAlike(t *testing.T) {
	t.Parallel()
	checkAlike(t, true, map[string][]string{
		"a.ts": {
			"import a from «'a'→\"a\";»\nconst b = a(«'it\\'s'→\n\"it's\",\n»)«→;»\nb.map(«x→(x)» => x)«→;»\n",
			"function f() { return «a && b→(\na &&\nb\n);» }", "a«→\n».b()«→\n».c()", "x = {«'a'→a»: «-→ -»1}", "x«=-→ = -»1",
			"«→import type { A } from './a';\nimport type B from './b'\n»import {«→type C, »d} from 'd'\nd()", "if (a)«→\n» b()«→;»\nelse c()",
			"a()«\n;→;\n»[1].map(b)", "i++«→;»\nb()",
			"export interface A extends B { a: 1«→; b(): 2» }\nc()", "a()\n«→type B<C> =\n | C\n | 1\n»d()", "x = new A«→()»", "x = «a && b()→(a && b())» || «!c→(!c)»",
		},
		"noxfile.py":         {"session.install('-q', 'a«==1.0→>=1.1»')"},
		"c/setup.py":         {"setup(name='a', classifiers=['b'«→, 'c'»])"},
		"c/cmakelists.txt":   {"«add_library→ADD_LIBRARY»(a a.c)"},
		"c/a.gradle.kts":     {"val b = \"«1.0→1.1»\"\ndependencies { kapt(\"a:b:$b\") }"},
		"b.ts":               {"a('<b>c</b>')«→ // d»"},
		"tsup.config.ts":     {"export default {format: ['esm'«→, 'cjs'»]}"},
		"c/eslint.config.js": {"export default [{rules: {«→a: ['error', {argsIgnorePattern: '^_'}]»}}]"},
		"a.py":               {"f(«a→\n  a,\n»)", "x = «a + \\\n b→(\n a\n + b\n)»", "from a import «b→(\n b,\n)»", "if «a and b→(a\n and b)»:\n  f(f«'{a}'→\"{a}\"»)", "x = (a, b«→,»)"},
		"a.rb":               {"puts «'a'→\"a\"»\nx = [«1,2→\n 1,\n 2,\n»]\ny = %w[a b]\nf({«a: 1→ a: 1 »}) if x.empty?"},
		"a.go":               {"package a\nfunc f() {« a(); b(1) →\n\ta()\n\tb(\n1,\n)\n»}"},
		"build.gradle":       {"def aVersion = '«1→2»'\ndependencies { kapt \"a:b:$aVersion\" }", "def aSdk = «1→2»\nandroid {\n minSdk aSdk\n minifyEnabled «true→false»\n}"},
		"b/setup.py":         {"setup(name='a', version='«1.0→1.1»')"},
		"a.gemspec":          {"A.new do |s|\n s.version = '«1.0→1.1»'\nend"},
		"b.py":               {"def f():\n \"\"\"«One→Two».\"\"\"\n g()"},
		"cmakelists.txt":     {"project(a VERSION «1.0→1.1»)«→ # b»\nset(A_SOURCES a.c«→ b.h»)\nadd_library(a ${A_SOURCES}«→\n c/d.cpp»)"},
		"meson.build":        {"project('a', version: '«1.0→1.1»')«→ # b»\nsrc = ['a.c'«→, 'b.c'»]\nlibrary('a', src«→, 'c.c'»)"},
		"makefile.am":        {"«→# b\n»a_SOURCES = a.c«→ \\\n\tb.c»\n"},
		"configure.ac":       {"AC_INIT([a], [«1.0→1.1»])"},
		"dockerfile":         {"FROM a\nEXPOSE «80→81/tcp»\n«→LABEL version=1 \\\n org.opencontainers.image.title=\"A b\"\n»RUN b"},
		".vitepress/config.ts": {
			"export default {themeConfig: {sidebar: [{text: 'A', items: [«→{text: 'B', link: '/b'}»]}]}}",
			"export default {themeConfig: {sidebar: side()}}\nfunction side() {\n return [«→{text: 'A', link: 'a'}, »{text: b}«→, {text: 'C', items: [{text: 'D', link: 'd'}]}»]\n}",
			"export default () => {\n return a(b(defineConfig({head: [['link', {}]], themeConfig: {nav: [{text: '«A→B»', link: '/«a→b»'}]}})))\n}",
		},
		"next.config.js":     {"const withA = require('@a/b')()\nconst c = {a: «1→2»}\nmodule.exports = withA(c)", "import {withA} from 'a'\nexport default withA({a: «1→2»})"},
		"gemfile":            {"gem 'a', '~> «1.2→1.3»'"},
		"versions.kt":        {"object V {\n const val A: String = \"«1.0→2.0.0-alpha.1»\"\n val b = \"c:d:«1→2»\"\n}"},
		"a/build.gradle.kts": {"plugins {\n `kotlin-dsl`\n id(\"a\") version \"«1.0→1.1»\"\n}"},
		"a/build.gradle": {
			"checkstyle {\n toolVersion = '«1.0→1.1»'\n}",
			"plugins {\n id 'a' version '«1.0→1.1»'\n}\nprintln(version)",
			"dependencies {\n«→ api project(':a')\n» b()\n}", "dependencies {\n b()\n«→ api(libs.a)\n» c()\n}", "dependencies {\n b()\n«→ testImplementation(libs.a)\n»}", "dependencies {\n api 'a:«b→c»:1'\n}",
		},
		"setup.py": {"setup(install_requires=['a>=«1→2.1»'])"},
		"eslint.config.js": {
			"export default [a, {rules: {'import/x': «'off'→['error', 'single', {max: 2}]»«→, b: 0»}}«→, {ignores: ['dist/**']}»]",
			"export default tseslint.config(a, {rules: {b: ['«warn→error»', {c: /d/}]}})",
		},
		"web/tailwind.config.ts": {"const config: Config = {theme: {extend: {«→font: ['Open Sans']»}}, plugins: [a]}\nexport default config"},
		"vite.config.ts": {
			"export default defineConfig(({mode}) => ({plugins: [a()], server: {port: «1→2»}«→, build: {sourcemap: true}»}))",
			"export default defineConfig(() => { const a = 1\n return {b: a, port: «1→2»} })",
		},
		"rollup.config.js": {"export default [{a: {b: 1}, output: [{format: '«es→cjs»'}], platform: '«node→browser»'}]"},
		".prettierrc.js":   {"module.exports = {semi: «true→false», trailingComma: '«es5→all»'}"},
		"docs/conf.py":     {"# -*- coding: utf-8 -*-\nimport a\nversion = '«1.0→1.1rc1»'\nrelease = version\n«→nitpicky = True\nhtml_logo = 'a/b.svg'\n»html_theme_options = {'depth': «1→2»}\n"},
		"build.gradle.kts": {
			"plugins { id(\"a\") version \"«1.0→1.1»\" }\ndependencies {\n api(platform(\"a.b:c:«1.0→2.0.1»\"))\n}\nandroid { minSdk = «21→23» }",
		},
	})
}

func TestNotAlike(t *testing.T) {
	t.Parallel()
	checkAlike(t, false, map[string][]string{
		"c.ts": {
			"type A = B«→\n.5 + c()»", "type A = do«→\nc()»", "type A = B«→\n(c())»", "type A = B<C>«→\nd()»", "«→type\nA = b()»", "interface A {}«→ (b())»",
			"«→interface\nA\n{ b() }»", "enum A { b = «1→c()» }", "if (a) «→type B = 1; »c()", "x = new A«→()».b", "x = new new A«→()»",
			"x = «(a ? b : c)→a ? b : c» || d", "x = «(a = b)→a = b» || c", "x = !«(a && b)→a && b» || c", "x = a || «(b && c)→b && c».d", "f«(a && b)→ a && b» || c",
		},
		"noxfile.py":       {"session.install('«a→b»==1.0')", "session.run('a==«1→2»')"},
		"c/setup.py":       {"setup(classifiers=['b'«→, c()»])", "a(setup(keywords=['«b→c»']).metadata.keywords)", "setup(classifiers=['b'«→, f'{c()}'»])", "run(keywords=['«a→b»'])"},
		"c/cmakelists.txt": {"include(«a→A».cmake)"},
		"c/a.gradle.kts":   {"val b = \"«1.0→1.1»\"\nget(b)", "val b = \"«1.0→1.1»\""},
		"a.ts": {
			"function f() { return«\n→ »a() }", "function f() { return «(\na())→\na()» }", "a«;→»\n(b)", "a«;→»\n[b]", "a«;→»\n`b`", "a«\n++→++\n»b",
			"if (a)«;→»\nb()", "while (a)«;→»\nb()", "if (a) b\nelse«;→»\nc()", "for await (a of b)«;→»\nc()", "x = [a,«,→»]", "x = [«,→»]",
			"f(«(a, b)→a, b»)", "x = «(a || b)→a || b» && c", "x = () => «({a})→{a}»", "x == «(a || b)→a || b»", "x = «'${a()}'→`${a()}`»",
			"if (a) /«'b'→\"b\"»/.test(c)", "a «+ +→++» b", "import «type →»A from './a'", "«→import type from './a'\n»a()", "«→import {type A} from './a'\n»a()",
			"async«\n→ »function f() {}", "declare«\n→ »const a = b()", "switch (a) { case 1, «'b'→b»: c() }", "x = {retries: «1→2»}", "x = a.return«(b)→ b»",
			"yield«;→»\n(a)", "f(«(a < b)→a < b», c > (d))", "x = 1 // a«\u2028b()→»",
		},
		"a.py": {
			"x = (a«,→»)", "if a:\n  b()\n«  →\\\n»c()", "x = a[b«,→»]", "assert «(a, b)→a, b»", "if a in «(b or c)→b or c»:\n d()", "f(«(a, b)→a, b»)", "if a:\n b()\n« →»c()",
			"x = «→f»'{a()}'", "x = [«(a for a in b)→a for a in b»]", "for a in (b«,→»): c()", "x = r'«\\\"→\"»'", "x = f\"{a[\"b« →  »c\"]}\"",
		},
		"a.rb": {"puts «'#{a}'→\"#{a}\"»", "a« →»[1]", "a -« →»1", "x = %w[a«,→»]", "x = <<A\n«'b'→\"b\"»\nA\n", "a«\n→ »b", "(a«,→») = b"},
		"a.go": {"func f() { return«\n→ »a() }", "«→ »//go:generate a\n", "a «<-→< -» b"},
		"eslint.config.js": {
			"export default [{languageOptions: {parser: '«a→b»'}}]", "export default [{rules: {a: «1→b()»}}]", "export default [{rules: {«→get a() { b() }»}}]",
			"export default [{rules: {«→[a()]: 1»}}]", "export default [{rules: {a: «'off'→`${b()}`»}}]", "export default [{rules: {a: [2, {plugins: ['«a→b»']}]}}]",
			"export default [«false→true» && a()]", "export default [{a: «0→1» ? b() : 2}]", "export default [{«→...a»}]",
		},
		"postcss.config.js": {"module.exports = {plugins: {a: {}«→, b: {}»}}", "module.exports = {plugins: {a: «false→true»}}", "module.exports = {«→'\\x70lugins': {a: 1}»}"},
		"vite.config.ts": {
			"const o = {on: «false→true»}\nif (o.on) a()\nexport default o", "export default a({b: «false→true»})", "export default {server: {host: «false→true»}}",
			"export default {a: «0→1», get b() { return this.a && c() }}", "module.exports = {a: «0→1»}\nif (module.exports.a) b()", "export default {a: '«b→c»'}",
			"function defineConfig(o) { o.a && b() }\nexport default defineConfig({a: «0→1»})", "export default {a: «0→1»}.a && b()",
		},
		"b/build.gradle": {
			"def aVersion = '«1→2»'\nexec { commandLine \"v${aVersion}.sh\" }", "def aSdk = «false→true»\na { enabled = aSdk }", "ext.aVersion = '«1→2»'",
			"def aVersion = '«1→2»'\nversion = aVersion\nexec { args getVersion() }", "exec { environment version: '«1→2»' }", "failFast = «false→true»\na = failFast",
		},
		"setup.py":  {"a(version='«1→2»')", "d = setup(version='«1→2»')\na(d.get_version())", "setup(version='1'«→ + a()»)"},
		"a.gemspec": {"s.version = '«1→2»'\nsystem(\"a#{s.version}\")"},
		"b.py":      {"'«a→b»'\nexec(__doc__)", "'>>> «a→b»()'", "f'{«a→b»()}'", "a(\n'«a→b»'\n)"},
		"cmakelists.txt": {
			"project(a VERSION «1→2»)\ninclude(v${a_VERSION}.cmake)", "add_executable(a a.c«→ b.c»)\nadd_custom_target(b ALL a)", "add_library(a a.c«→ ${b}.c»)",
			"set(A_SOURCES a.c«→ b.c»)\ninclude(${A_SOURCES})", "a(\"#«b→c»\")", "a([[\n#«b→c»\n]])", "«# →»a()",
		},
		"meson.build":  {"src = ['«a→b».c']\nrun_command(src)", "project('a', version: '«1→2»')\nsubdir(meson.project_version())", "library('a'«→, 'b.py'»)"},
		"makefile.am":  {"a_SOURCES = a.c«→ $(shell b)»", "a_SOURCES = «a→b».c\nall:\n\tsh $(a_SOURCES)", "BUILT_SOURCES = «a→b».c", "# a«→ \\»\nb = c"},
		"configure.ac": {"AC_INIT([a], [«1→m4_esyscmd(b)»])", "AC_INIT([a], [«1→2»])\nsh v$PACKAGE_VERSION"},
		"dockerfile":   {"RUN a \\\nEXPOSE «1→2»", "RUN <<A\nEXPOSE «1→2»\nA", "LABEL devcontainer.metadata=«a→b»", "«→EXPOSE 1\n»# syntax=a\nFROM a", "EXPOSE 1«→ \\»\nRUN a"},
		".vitepress/config.ts": {
			"export default {themeConfig: {nav: [{link: '«/a→javascript:b»'}]}}", "export default {themeConfig: {nav: [{text: '«a→<b>»'}]}}",
			"export default {themeConfig: {nav: [{component: '«a→b»'}]}}", "export default {head: [{href: '/«a→b»'}]}",
			"const a = [{text: '«a→b»'}]\nexecSync(a[0].text)", "const a = [{text: 'A', link: './«a→b»'}]\nimport(a[0].link)", "a([{text: 'A', link: «'a'→b()»}])",
			"a([«→{text: 'A', link: 'a', b: c}»])", "a({text: '«a→b»'})", "a([{text: '«a→b»'}.text])",
			"for (const s of [{text: '«a→b»'}]) sync(s.text)", "for (const {link} of [{text: 'A', link: './«a→b»'}]) load(link)",
		},
		"next.config.js":        {"import withA from './a'\nexport default withA({a: «1→2»})", "export default withA({a: «1→2»})", "import withA from 'a'\nexport default withA({}, {a: «1→2»})"},
		"rollup.config.js":      {"export default {output: {globals: {platform: '«a→b»'}}}", "export default {input: {target: '«a→b».js'}}", "export default {a: {output: {format: '«a→b»'}}}"},
		".eslintrc.js":          {"module.exports = {settings: {a: {name: '«a→b»'}}}"},
		"webpack.config.js":     {"module.exports = {target: 'browserslist:«a→extends ./b»'}"},
		"lint-staged.config.js": {"export default {'*': '«warn→off»'}"},
		"docs/conf.py":          {"extensions = ['«a→b»']", "html_theme = '«a→b»'", "on = «False→True»\nif on:\n a()", "release = '«1→2»'\na(f'{release}')", "«→project = a()»"},
		"build.gradle": {
			"dependencies { kapt 'a:«b→c»:1' }", "buildscript { dependencies { api 'a:«b→c»:1' } }", "dependencies {\n«→ api files('a.jar')\n»}",
			"dependencies { api «'a:b:1'→\"a:b:${c()}\"» }", "x = «'$a'→\"$a\"»", "a { enabled = «false→true» }",
			"version = «1→2»\nif (version > 1) a()", "def aVersion = '«1→2»'\nget(\"https://example.invalid/$aVersion\")", "exec { args 'a:b:«1→2»' }",
		},
	})
}

func TestAlikeBoundsNesting(t *testing.T) {
	t.Parallel()
	deep := []byte("export default " + strings.Repeat("[", 1<<16) + strings.Repeat("]", 1<<16))
	if Alike("eslint.config.js", deep, deep) {
		t.Error("a file that nests too deeply is alike")
	}
}
