package detectors_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

// A growingTree is a repository with any number of one thing, all of which CI runs.
type growingTree struct {
	name  string
	usual int
	files func(count int) fixtures.Files
}

func workspacePackages(count int, command string) fixtures.Files {
	files := fixtures.Plain(workflowPath, workflowRunning("sh run.sh"), "run.sh", command, "pnpm-workspace.yaml", "packages: ['packages/*']\n")
	for i := range count {
		files[fmt.Sprintf("packages/p%d/package.json", i)] = fixtures.File{Text: fmt.Sprintf(`{"name": "p%d", "scripts": {"build": "sh build.sh"}}`, i)}
	}
	return files
}

var growingTrees = []growingTree{
	{"npm-scripts", 3000, func(count int) fixtures.Files {
		return fixtures.Plain(workflowPath, workflowRunning("npm run s0"), "package.json", `{"scripts": {`+numbered(count, `"s#": "npm run s@",`)+`"a": ""}}`)
	}},
	{"make-targets", 3000, func(count int) fixtures.Files {
		return fixtures.Plain(workflowPath, workflowRunning("make t0"), "Makefile", numbered(count, "t#: t@\n\tsh ci/t#.sh\n"))
	}},
	{"recursive-make", 3000, func(count int) fixtures.Files {
		return fixtures.Plain(workflowPath, workflowRunning("make t0"), "Makefile", numbered(count, "t#:\n\t$(MAKE) t@\n"))
	}},
	{"filtered-packages", 1250, func(count int) fixtures.Files {
		return workspacePackages(count, numbered(count, "pnpm --filter p# build\n"))
	}},
	{"all-packages", 1250, func(count int) fixtures.Files { return workspacePackages(count, "pnpm -r build\n") }},
	{"scripts", 3000, func(count int) fixtures.Files {
		files := fixtures.Plain(workflowPath, workflowRunning("sh ci/0.sh"))
		for i := range count {
			files[fmt.Sprintf("ci/%d.sh", i)] = fixtures.File{Text: fmt.Sprintf("sh ci/%d.sh\n", i+1)}
		}
		return files
	}},
	{"imports", 1000, func(count int) fixtures.Files {
		files := fixtures.Plain(workflowPath, workflowRunning("python ci/m0.py && node ci/0.js"))
		for i := range count {
			files[fmt.Sprintf("ci/m%d.py", i)] = fixtures.File{Text: fmt.Sprintf("import json, m%d, m%d\n", i+1, i/2)}
			files[fmt.Sprintf("ci/%d.js", i)] = fixtures.File{Text: fmt.Sprintf("require('fs'), require('./%d'), require('./%d.js')\n", i+1, i/2)}
		}
		return files
	}},
	{"steps", 5000, func(count int) fixtures.Files { return fixtures.Plain(workflowPath, workflowOfSteps(count, "a")) }},
}

func workflowOfSteps(count int, word string) string {
	return "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n" + numbered(count, "      - run: sh ci/"+word+"#.sh\n")
}

func readmeEdit(files fixtures.Files) detectors.Change {
	head := maps.Clone(files)
	head["README.md"] = fixtures.File{Text: "Hello\n"}
	return change(files, head)
}

// BenchmarkGrowth edits the README of a tree, and of one four times its size.
func BenchmarkGrowth(b *testing.B) {
	for _, tree := range growingTrees {
		for _, count := range []int{tree.usual, 4 * tree.usual} {
			b.Run(fmt.Sprintf("%s/%d", tree.name, count), func(b *testing.B) {
				if held := benchmarkScan(b, readmeEdit(tree.files(count))).Held(); len(held) > 0 {
					b.Fatal(held[0].Summary)
				}
			})
		}
	}
}

func heavyScripts() []heavyChange {
	reached := func(name string, script func() string) heavyChange {
		return heavyChange{name, func(version string) fixtures.Files {
			return fixtures.Plain(workflowPath, workflowRunning("sh run.sh"), "run.sh", script(), "README.md", version)
		}}
	}
	return []heavyChange{
		heavyFile("shell-not-run", "big.sh", "§\n", "echo %d | tee -a out.txt\n", 380_000, ""),
		heavyFile("shell-surface", ".envrc", "§\n", "a %d\n", 140_000, ""),
		heavyFile("code-not-run", "big.py", "§\n", "a%d = os.system('ls ' + b)\n", 350_000, ""),
		reached("shell-run", func() string { return numbered(380_000, "echo # | tee -a out.txt\n") }),
		reached("shell-steps", func() string {
			return "for a in " + numbered(2000, "a# ") + "; do " + strings.Repeat("t $a;", 2000) + " done"
		}),
		reached("shell-files", func() string {
			return "for a in " + numbered(1000, "a# ") + "; do " + numbered(100, "node $a/#;") + " done"
		}),
		reached("shell-variables", func() string { return numbered(100_000, "v#=a/#; sh run.sh #\n") }),
		{"npm-scripts", func(version string) fixtures.Files {
			return fixtures.Plain("package.json", `{"scripts": {"prepare": "npm run s0",`+numbered(40_000, `"s#": "npm run s@ `+version+`",`)+`"a": ""}}`)
		}},
		{"workflows", func(version string) fixtures.Files {
			files := fixtures.Files{}
			for i := range 8 {
				files[fmt.Sprintf(".github/workflows/%d.yml", i)] = fixtures.File{Text: workflowOfSteps(20_000, fmt.Sprint(version, i))}
			}
			return files
		}},
	}
}

// BenchmarkCancel reports how long a heavy scan goes on once it is cancelled.
func BenchmarkCancel(b *testing.B) {
	for _, heavy := range heavyChanges() {
		b.Run(heavy.name, func(b *testing.B) {
			c, longest := change(heavy.files("a"), heavy.files("b")), time.Duration(0)
			for b.Loop() {
				for _, wait := range []time.Duration{50 * time.Millisecond, 500 * time.Millisecond} {
					ctx, cancel := context.WithTimeout(b.Context(), wait)
					start := time.Now()
					_, _ = detectors.Scan(ctx, c) // It may finish in time.
					longest = max(longest, time.Since(start)-wait)
					cancel()
				}
			}
			b.ReportMetric(float64(longest.Milliseconds()), "ms-after-cancel")
		})
	}
}
