package gitrepo

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestIndexFindsIDsThatAreSpreadUnevenly(t *testing.T) {
	t.Parallel()
	const count = 1000
	id := func(n int) plumbing.Hash { return plumbing.Hash{0: 7, 1: 0x80, 18: byte(n >> 8), 19: byte(n)} }
	data := make([]byte, idsStart)
	for row := range count {
		present := id(2*row + 1)
		data = append(data, present[:]...)
	}
	data = append(data, make([]byte, count*crcSize)...)
	for row := range uint32(count) {
		data = binary.BigEndian.AppendUint32(data, 10*row)
	}
	copy(data, indexMagic)
	for first := 7; first < 256; first++ {
		binary.BigEndian.PutUint32(data[len(indexMagic)+4*first:], count)
	}
	path := filepath.Join(t.TempDir(), "a.idx")
	if err := os.WriteFile(path, append(data, make([]byte, 2*idSize)...), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	x, err := readIndex(file)
	if err != nil {
		t.Fatal(err)
	}
	for n := range 2*count + 1 {
		offset, err := x.offset(id(n))
		if n%2 == 0 && !errors.Is(err, errMissing) || n%2 == 1 && (err != nil || offset != int64(10*(n/2))) {
			t.Errorf("id %d: offset %d, error %v", n, offset, err)
		}
	}
}
