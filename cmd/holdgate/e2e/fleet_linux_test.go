package e2e_test

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

var (
	clonesFolder = flag.String("clones", "", "a folder of git clones, whose trees BenchmarkFleet copies")
	fleetSize    = flag.Int("repos", 200, "how many repositories BenchmarkFleet has")
)

// A fleet of repositories of real size takes turns on one server, at 100 ms a call. With -v, each step is logged.
//
//	go test ./cmd/holdgate/e2e -run '^$' -bench Fleet -benchtime 1x -timeout 30m -clones ~/clones
func BenchmarkFleet(b *testing.B) {
	if *clonesFolder == "" {
		b.Skip("-clones names no folder")
	}
	f := newFleet(b)
	f.github.OnRequest(func(githubtest.Request) { time.Sleep(100 * time.Millisecond) })
	f.measure("first", f.proposeEach(1))

	proposals := f.proposeEach(2)
	f.measure("push", f.moveEach(2))
	f.measure("clean", proposals)

	proposals = f.proposeEach(3)
	f.measure("push-again", f.moveEach(3))
	peak := f.peakMemory()
	f.stop()
	// Every start surveys every repository, which is counted apart.
	earlier, rounds := len(f.github.Requests()), f.calls("apps/list-installations", "")
	f.start()
	f.awaitRound(rounds + 1)
	b.ReportMetric(float64(len(f.github.Requests())-earlier)/float64(len(f.members)), "survey-calls/repo")
	f.measure("restarted", proposals)
	b.ReportMetric(max(peak, f.peakMemory()), "peak-MiB")
	b.ReportMetric(0, "ns/op")
}

type fleet struct {
	*world
	b       *testing.B
	members []*member
	// clones is how many of the members differ by more than a file.
	clones int
}

// A member is a copy of a clone, with the text of the files that its changes edit.
type member struct {
	*githubtest.Repo
	texts    files
	sources  []string
	manifest string
}

// A step makes something happen in a member, and returns its events and any pull request that must then pass.
type step func() (deliveries, *pull)

func newFleet(b *testing.B) *fleet {
	folders, err := os.ReadDir(*clonesFolder)
	check(b, err)
	f := &fleet{world: newWorldOn(b, defaultEngine()), b: b, clones: min(len(folders), *fleetSize)}
	for i := range *fleetSize {
		org, name := fmt.Sprint("org", i/f.clones), strings.ToLower(folders[i%f.clones].Name())
		var m member
		if i < f.clones {
			entries := readClone(b, filepath.Join(*clonesFolder, folders[i].Name()))
			m = chooseFiles(b, entries)
			m.Repo = f.github.NewRepo(org, name, entries)
		} else {
			m = *f.members[i%f.clones]
			m.Repo = m.Copy(org, name, files{"NOTICE.txt": org})
		}
		m.Grant(f.author, githubtest.Write)
		m.Grant(f.maintainer, githubtest.Maintain)
		f.members = append(f.members, &m)
	}
	return f
}

// readClone returns the files of a clone's HEAD. One that the clone lacks has its id for content.
func readClone(b *testing.B, folder string) (entries githubtest.Entries) {
	git := func(input string, args ...string) []byte {
		cmd := exec.CommandContext(b.Context(), "git", append([]string{"-C", folder}, args...)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), os.Stderr
		output, err := cmd.Output()
		check(b, err)
		return output
	}
	var blobs strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(string(git("", "ls-tree", "-rz", "HEAD")), "\x00"), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		mode, err := filemode.New(fields[0])
		check(b, err)
		if entries = append(entries, githubtest.Entry{Path: name, Mode: mode, Content: fields[2]}); mode != filemode.Submodule {
			blobs.WriteString(fields[2] + "\n")
		}
	}
	contents := bufio.NewReader(bytes.NewReader(git(blobs.String(), "cat-file", "--batch=%(objectsize)")))
	for i, entry := range entries {
		if entry.Mode == filemode.Submodule {
			continue
		}
		header, err := contents.ReadString('\n')
		check(b, err)
		if size, err := strconv.Atoi(strings.TrimSpace(header)); err == nil {
			content := make([]byte, size+len("\n"))
			_, err = io.ReadFull(contents, content)
			check(b, err)
			entries[i].Content = string(content[:size])
		}
	}
	return entries
}

var (
	commentMarks    = map[string]string{".py": "#", ".rb": "#", ".go": "//", ".ts": "//", ".rs": "//", ".c": "//", ".cs": "//", ".kt": "//", ".php": "//"}
	manifestVersion = regexp.MustCompile(`(?m)^(\s*"?version"?\s*[:=]\s*")\d+\.\d+\.\d+`)
)

// chooseFiles takes the folder with the most source files, and the manifest with a version that is nearest to the top.
func chooseFiles(b *testing.B, entries githubtest.Entries) member {
	m, byFolder := member{texts: files{}}, map[string][]string{}
	for _, entry := range entries {
		if m.texts[entry.Path] = entry.Content; entry.Mode == filemode.Regular && commentMarks[path.Ext(entry.Path)] != "" {
			byFolder[path.Dir(entry.Path)] = append(byFolder[path.Dir(entry.Path)], entry.Path)
		}
		isManifest := slices.Contains([]string{"package.json", "Cargo.toml", "pyproject.toml"}, path.Base(entry.Path))
		if isManifest && manifestVersion.MatchString(entry.Content) && (m.manifest == "" || strings.Count(entry.Path, "/") < strings.Count(m.manifest, "/")) {
			m.manifest = entry.Path
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		if len(byFolder[folder]) > len(m.sources) {
			m.sources = byFolder[folder]
		}
	}
	if len(m.sources) < 9 {
		b.Fatal("a clone has too few source files")
	}
	return m
}

// edit adds a comment to the nth source file.
func (m *member) edit(n int) files {
	file := m.sources[n]
	return files{file: fmt.Sprintln(m.texts[file]+"\n"+commentMarks[path.Ext(file)], "A note on", m.FullName())}
}

// proposeEach makes commits now, and returns the steps that propose them. Each edits two source files and adds a page.
func (f *fleet) proposeEach(round int) (steps []step) {
	branch := fmt.Sprint("topic-", round)
	for _, m := range f.members {
		head := m.Commit(m.Tip(mainBranch), m.edit(3*round-3), m.edit(3*round-2), files{"docs/" + branch + ".md": "A page.\n"})
		steps = append(steps, func() (deliveries, *pull) {
			pushed := m.Push(f.author, branch, head)
			p, opened := m.Open(f.author, branch, mainBranch)
			return append(pushed, opened...), p
		})
	}
	return steps
}

// moveEach returns steps that push a source edit to each default branch, and to every other a new version as well.
func (f *fleet) moveEach(round int) (steps []step) {
	for i, m := range f.members {
		edits := m.edit(3*round - 1)
		if m.manifest != "" && (i+i/f.clones+round)%2 == 0 {
			at := manifestVersion.FindStringSubmatchIndex(m.texts[m.manifest])
			edits[m.manifest] = fmt.Sprint(m.texts[m.manifest][:at[3]], "99.", round, ".", i, m.texts[m.manifest][at[1]:])
		}
		steps = append(steps, func() (deliveries, *pull) {
			return m.Push(f.maintainer, mainBranch, m.Commit(m.Tip(mainBranch), edits)), nil
		})
	}
	return steps
}

// measure counts the calls of every step. Those in one copy of each clone run alone and are timed, and the others ten at once.
func (f *fleet) measure(name string, steps []step) {
	var calls []int
	var times []time.Duration
	for first, size := 0, 1; first < len(steps); first += size {
		if first >= f.clones {
			size = min(10, len(steps)-first)
		}
		var sent []deliveries
		pulls := map[*member]*pull{}
		for i, step := range steps[first : first+size] {
			events, p := step()
			if sent = append(sent, events); p != nil {
				pulls[f.members[first+i]] = p
			}
		}
		earlier, start := len(f.github.Requests()), time.Now()
		f.send(sent...)
		for m, p := range pulls {
			var run githubtest.CheckRun
			poll(f.b, 5*time.Millisecond, "a verdict", func() bool {
				run, _ = m.Check(p.Head(), checkName)
				return run.Conclusion != ""
			})
			if !run.Passes() {
				f.b.Fatalf("%s:\n%s", m.FullName(), page(run))
			}
		}
		if len(pulls) == 0 {
			f.drain()
		}
		took := time.Since(start)
		f.drain()
		requests := f.github.Requests()[earlier:]
		for _, m := range f.members[first : first+size] {
			count, byOperation := 0, map[string]int{}
			for _, request := range requests {
				if strings.Contains(request.URI+"/", "/"+m.FullName()+"/") || strings.Contains(request.URI, fmt.Sprint("/", m.InstallationID(), "/access_tokens")) {
					count++
					byOperation[request.Operation]++
				}
			}
			if calls = append(calls, count); first < f.clones {
				times = append(times, took)
			}
			if testing.Verbose() {
				f.b.Logf("%s %s: %.2f s, %d calls: %v", name, m.FullName(), took.Seconds(), count, byOperation)
			}
			if p := pulls[m]; p != nil {
				f.send(p.Close(f.author)) // or each later push would have it judged again
			}
		}
		f.drain()
	}
	f.b.ReportMetric(float64(median(calls)), name+"-p50-calls")
	f.b.ReportMetric(float64(slices.Max(calls)), name+"-max-calls")
	f.b.ReportMetric(median(times).Seconds(), name+"-p50-s")
	f.b.ReportMetric(slices.Max(times).Seconds(), name+"-max-s")
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
