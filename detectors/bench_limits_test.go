package detectors_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures"
)

// benchmarkScan times a scan, reports the most heap that it has in use at once as peak-MiB, and
// returns its report.
func benchmarkScan(b *testing.B, c detectors.Change) (report *detectors.Report) {
	b.Helper()
	peak := peakHeap(func() { scan(b, c) })
	for b.Loop() {
		report = scan(b, c)
	}
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	return report
}

// peakHeap runs the collector eagerly, so that garbage counts for little.
func peakHeap(run func()) uint64 {
	runtime.GC()
	before := heapInUse()
	// The share is of all the heap, which has the inputs too.
	defer debug.SetGCPercent(debug.SetGCPercent(int(min(25, 1+(32<<20)*100/before))))
	peak, done := before, make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for tick := time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				peak = max(peak, heapInUse())
			case <-done:
				return
			}
		}
	})
	run()
	close(done)
	sampler.Wait()
	return peak - before
}

func heapInUse() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// A heavyChange is a change at or just past the limits. Its head is built only when it runs.
type heavyChange struct {
	name string
	// files returns the base for "a" and the head for "b".
	files func(version string) fixtures.Files
}

// heavyFile repeats a part, in which "%[1]d" counts up and "§" is the version, until it has count of them.
func heavyFile(name, path, start, part string, count int, end string) heavyChange {
	return heavyChange{name, func(version string) fixtures.Files {
		text := strings.Repeat(part, count)
		if strings.Contains(part, "%") {
			text = countedText(part, count)
		}
		return fixtures.Plain(path, strings.ReplaceAll(start+text+end, "§", version))
	}}
}

// times is the change in each of several folders, with no two files alike.
func (h heavyChange) times(count int) heavyChange {
	return heavyChange{fmt.Sprintf("%s×%d", h.name, count), func(version string) fixtures.Files {
		files := fixtures.Files{}
		for path, file := range h.files(version) {
			for i := range count {
				files[fmt.Sprintf("p%d/%s", i, path)] = fixtures.File{Text: file.Text + strings.Repeat("\n", i)}
			}
		}
		return files
	}}
}

func heavyChanges() []heavyChange {
	const (
		tasks, hooks = ".vscode/tasks.json", ".pre-commit-config.yaml"
		mib          = 1 << 20
	)
	values, kept := limit.Values.Max-20, limit.LockValues.Max-20
	padding := strings.Repeat("x", 200)
	json := heavyFile("json", tasks, `{"tasks": [{"command": "§", "args": [`, "1,", values, "]}]}")
	yaml := heavyFile("yaml", hooks, "[{repos: §, a: [", `"":1,`, values/2-10, "]}]")
	aliases := heavyFile("yaml-aliases", hooks, "a: &a ["+strings.Repeat("x,", 440)+"]\nrepos: [{repo: §, hooks: [{args: [", "*a,", 330, "]}]}]")
	npm := heavyFile("npm-lock", "package-lock.json", `{"packages": {`,
		`"node_modules/p%[1]d": {"resolved": "https://example.invalid/p%[1]d/-/p-§.tgz", "integrity": "`+padding+`"},`+"\n", 210_000, "}}")
	text := heavyFile("text", "a.txt", "§", padding+"\n", 63*mib/201, "")
	return append(heavyScripts(), []heavyChange{
		json, json.times(40), yaml, yaml.times(40), aliases, aliases.times(200), npm, npm.times(3), text, text.times(9),
		heavyFile("json-past", tasks, `["§",`, "1,", mib-10, "]"),
		heavyFile("json-keys", ".vscode/settings.json", `{"a":"§",`, `"%x":1,`, values-20_000, "}"),
		heavyFile("json5", "renovate.json5", `["§",`, "1,", mib-10, "]"),
		heavyFile("yaml-past", hooks, "[§,", "1,", mib-10, "]"),
		heavyFile("yaml-bare-keys", hooks, "[{§,", "a,", values, "}]"),
		heavyFile("yaml-respelled", hooks, "a: §", "\xe9a", mib-10, ""),
		heavyFile("yaml-comments", hooks, "a: §\n", "#\n\n", mib/2, "b: c"),
		heavyFile("policy", policy.Path, "hold: [§,", "a,", values, "]"),
		heavyFile("toml", "lefthook.toml", "a = ['§',", "1,", values, "]"),
		heavyFile("toml-tables", "lefthook.toml", "a = '§'\n", "[%x"+strings.Repeat(".a", 100)+"]\n", 10_000, ""),
		heavyFile("xml", "pom.xml", "<a b='§'>", "<a/>", mib/2-10, "</a>"),
		heavyFile("xml-entities", "pom.xml", "<!DOCTYPE a [<!ENTITY b '"+strings.Repeat("x", 30_000)+"'>]><a b='§'>", "&b;", 1000, "</a>"),
		heavyFile("hcl", "main.tf", `a = ["§",`, "a,", limit.HCLTokens.Max/2-20, "]"),
		heavyFile("hcl-faults", "main.tf", "a = \"§\"\n", "a\n", limit.HCLTokens.Max/2-20, ""),
		heavyFile("ini", ".npmrc", "§", "a\n", mib-10, ""),
		heavyFile("ini-continued", ".npmrc", "§", "=\\\n", mib/2, ""),
		heavyFile("properties", "gradle.properties", "§", "a\n", mib-10, ""),
		heavyFile("prose", "AGENTS.md", "§", "a\n", mib-10, ""),
		heavyFile("unknown-lines", ".toolrc", "§", "a\n", mib-10, ""),
		heavyFile("pnpm-flow", "pnpm-lock.yaml", "a: [§,", "1,", 4*mib, "]"),
		heavyFile("pnpm-odd-entries", "pnpm-lock.yaml", "§:\n", "- &a\n", 12*mib, ""),
		heavyFile("pnpm-kept", "pnpm-lock.yaml", "§:\n", "- /"+padding[:80]+"\n", kept, ""),
		heavyFile("pixi-lock", "pixi.lock", "packages:\n", "- conda: https://example.invalid/§%d\n  depends:\n  - "+padding+"\n", 240_000, ""),
		heavyFile("npm-lock-numbers", "package-lock.json", `["§",`, "1,", 31*mib, "1]"),
		heavyFile("npm-lock-addresses", "package-lock.json", "[", `{"resolved": "git://example.invalid/§%d"},`, 45_000, "]"),
		heavyFile("uv-lock", "uv.lock", "", "[[package]]\nwheels = [{url = 'https://example.invalid/§%d', hash = '"+padding+"'}]\n", 120_000, ""),
		heavyFile("uv-lock-list", "uv.lock", "§ = [", "1,", 31*mib, "]"),
		heavyFile("mix-lock", "mix.lock", ":§", ":a", 31*mib, ""),
		heavyFile("text-crlf", "a.txt", "§ "+madeUpToken, " "+padding+"\r\n", 63*mib/203, ""),
		heavyFile("text-utf16", "a.txt", "\xff\xfe§\x00", "\x41\x4e", 12*mib, ""),
		heavyFile("text-hidden", "a.txt", "§", "\u202ea\n", 12*mib, ""),
		heavyFile("text-credentials", "a.txt", "§ ", madeUpToken+"\n", mib, ""),
		{"most-files", func(version string) fixtures.Files {
			files := fixtures.Files{}
			for i := range limit.ChangedFiles.Max {
				files[fmt.Sprintf("src/d%d/f%d.go", i%300, i)] = fixtures.File{Text: fmt.Sprintf("package %s%d\n", version, i)}
			}
			return files
		}},
		{"most-findings", func(version string) fixtures.Files {
			return countedFiles("d%d/.envrc", limit.Findings.Max+1, fixtures.File{Text: version})
		}},
	}...)
}

func BenchmarkHeavyChanges(b *testing.B) {
	for _, heavy := range heavyChanges() {
		b.Run(heavy.name, func(b *testing.B) {
			b.ReportMetric(float64(len(benchmarkScan(b, change(heavy.files("a"), heavy.files("b"))).Held())), "held")
		})
	}
}
