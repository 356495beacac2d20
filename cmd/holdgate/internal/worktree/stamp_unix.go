//go:build unix

package worktree

import (
	"encoding/binary"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/detectors"
)

// stampOf returns a file's mode, and a text that changes whenever its content does.
func stampOf(name string) (detectors.Mode, string, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(name, &stat); err != nil {
		return 0, "", &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	mode := detectors.ModeSymlink
	if stat.Mode&unix.S_IFMT != unix.S_IFLNK {
		mode = gitrepo.CanonicalMode(unix.S_IFREG | uint32(stat.Mode&0o777)) //nolint:unconvert // it is narrower on macOS
	}
	stamp := binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 32), stat.Size), stat.Ctim.Nano())
	return mode, string(binary.AppendUvarint(stamp, stat.Ino)), nil
}
