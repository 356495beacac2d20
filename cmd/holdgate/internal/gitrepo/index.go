package gitrepo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// The layout of a version 2 pack index: https://git-scm.com/docs/gitformat-pack
const (
	indexMagic = "\xfftOc\x00\x00\x00\x02"
	idSize     = int64(len(plumbing.ZeroHash))
	idsStart   = int64(len(indexMagic) + 256*4)
	crcSize    = 4
	offsetSize = 4
	// An offset with this bit set is a row in the table of 64-bit offsets.
	wideOffset = 1 << 31
)

// An index finds objects in a pack. It reads only the ids around one asked for, so that opening a
// repository costs the same whatever its size.
type index struct {
	file *os.File
	// starts[b] counts the ids whose first byte is less than b.
	starts [257]int64
	window [windowRows * idSize]byte
}

const windowRows = 64

func readIndex(file *os.File) (*index, error) {
	x := &index{file: file}
	header, err := x.readAt(0, idsStart)
	if err != nil {
		return nil, err
	}
	fanout, ok := bytes.CutPrefix(header, []byte(indexMagic))
	if !ok {
		return nil, errors.New("not a version 2 index")
	}
	for b := range 256 {
		x.starts[b+1] = int64(binary.BigEndian.Uint32(fanout[4*b:]))
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !slices.IsSorted(x.starts[:]) || info.Size() < x.wideOffsetsStart()+2*idSize {
		return nil, errors.New("its object count is wrong")
	}
	return x, nil
}

func (x *index) offsetsStart() int64     { return idsStart + x.starts[256]*(idSize+crcSize) }
func (x *index) wideOffsetsStart() int64 { return x.offsetsStart() + x.starts[256]*offsetSize }

func (x *index) readAt(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	if _, err := x.file.ReadAt(data, offset); err != nil {
		return nil, err
	}
	return data, nil
}

// row returns an id's place among the sorted ids, or errMissing.
func (x *index) row(id plumbing.Hash) (int64, error) {
	low, high := x.starts[id[0]], x.starts[int(id[0])+1]
	// Ids are spread evenly, so the first guess is nearly always close enough.
	guess := low + (high-low)*int64(binary.BigEndian.Uint16(id[1:]))>>16
	for ; low < high; guess = (low + high) / 2 {
		first := max(low, guess-windowRows/2)
		count := min(high-first, windowRows)
		ids := x.window[:count*idSize]
		if _, err := x.file.ReadAt(ids, idsStart+first*idSize); err != nil {
			return 0, err
		}
		at, found := sort.Find(int(count), func(i int) int { return bytes.Compare(id[:], ids[i*len(id):][:len(id)]) })
		switch {
		case found:
			return first + int64(at), nil
		case at == 0:
			high = first
		case at == int(count):
			low = first + count
		default:
			return 0, errMissing
		}
	}
	return 0, errMissing
}

// offset returns where an object starts in the pack, or errMissing.
func (x *index) offset(id plumbing.Hash) (int64, error) {
	row, err := x.row(id)
	if err != nil {
		return 0, err
	}
	field, err := x.readAt(x.offsetsStart()+row*offsetSize, offsetSize)
	if err != nil {
		return 0, err
	}
	offset := int64(binary.BigEndian.Uint32(field))
	if offset < wideOffset {
		return offset, nil
	}
	if field, err = x.readAt(x.wideOffsetsStart()+(offset-wideOffset)*8, 8); err != nil {
		return 0, err
	}
	return int64(binary.BigEndian.Uint64(field)), nil
}

func (x *index) withPrefix(prefix string) ([]plumbing.Hash, error) {
	first := int(plumbing.NewHash(prefix[:2])[0])
	ids, err := x.readAt(idsStart+x.starts[first]*idSize, (x.starts[first+1]-x.starts[first])*idSize)
	var matches []plumbing.Hash
	for raw := range slices.Chunk(ids, int(idSize)) {
		if id := plumbing.Hash(raw); strings.HasPrefix(id.String(), prefix) {
			matches = append(matches, id)
		}
	}
	return matches, err
}
