//go:build !unix

package worktree

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/holdgate/holdgate/detectors"
)

// stampOf returns a file's mode, and a text that changes with its content unless someone sets its time back.
func stampOf(name string) (detectors.Mode, string, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return 0, "", err
	}
	mode := detectors.ModeFile
	if info.Mode()&fs.ModeSymlink != 0 {
		mode = detectors.ModeSymlink
	}
	return mode, fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}
