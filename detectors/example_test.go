package detectors_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"

	"github.com/holdgate/holdgate/detectors"
)

// A folder is a Snapshot of files that all lie at the top, by name.
type folder map[string]string

func idOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (f folder) Root() string { return idOf(fmt.Sprintf("%#v", f)) }

func (f folder) Tree(context.Context, string) ([]detectors.Entry, error) {
	var entries []detectors.Entry
	for name, content := range f {
		entries = append(entries, detectors.Entry{Name: name, Mode: detectors.ModeFile, ID: idOf(content)})
	}
	return entries, nil
}

func (f folder) Blob(_ context.Context, id string, limit int64) ([]byte, error) {
	for _, content := range f {
		if idOf(content) != id {
			continue
		}
		if int64(len(content)) > limit {
			return nil, detectors.ErrTooLarge
		}
		return []byte(content), nil
	}
	return nil, fmt.Errorf("no blob %s", id)
}

// The change edits only a script, which an install script that was already there starts.
func ExampleScan() {
	const manifest = `{"scripts": {"postinstall": "sh setup.sh"}}`
	base := folder{"package.json": manifest, "setup.sh": "echo ready\n"}
	head := folder{"package.json": manifest, "setup.sh": "echo ready\n./helper --quiet\n"}

	report, err := detectors.Scan(context.Background(), detectors.Change{Bases: []detectors.Snapshot{base}, Head: head})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict)
	for _, f := range report.Held() {
		fmt.Printf("%s:%d runs %s, by way of %s\n", f.Path, f.Line, f.Occasion(), f.Via[0])
	}
	// Output:
	// hold
	// setup.sh:2 runs when dependencies are installed, by way of package.json
}
