package gitrepo

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	"github.com/holdgate/holdgate/detectors"
)

// maxDeltaChain is above the deepest chain that git writes (4,095), so only a loop reaches it.
const maxDeltaChain = 10_000

// A pack is a pack file with its index.
type pack struct {
	number uint32
	file   *os.File
	index  *index
	cache  cache.Object
	// input and inflater are used again for each entry. go-git's scanner would also checksum each byte by itself.
	input    *bufio.Reader
	inflater io.ReadCloser
}

func openPack(stem string, number uint32, objects cache.Object) (*pack, error) {
	indexFile, err := os.Open(stem + ".idx")
	if err != nil {
		return nil, err
	}
	x, err := readIndex(indexFile)
	if err != nil {
		return nil, errors.Join(damaged(indexFile.Name(), err), indexFile.Close())
	}
	file, err := os.Open(stem + ".pack")
	if err != nil {
		return nil, errors.Join(err, indexFile.Close())
	}
	return &pack{number: number, file: file, index: x, cache: objects, input: bufio.NewReader(nil)}, nil
}

func (p *pack) close() {
	_ = p.file.Close()
	_ = p.index.file.Close()
}

func (p *pack) read(id plumbing.Hash, limit int64) (object, error) {
	offset, err := p.index.offset(id)
	if errors.Is(err, errMissing) {
		return object{}, err
	} else if err != nil {
		return object{}, damaged(p.index.file.Name(), err)
	}
	found, err := p.readAt(offset, limit, 0)
	return found, damaged(p.file.Name(), err)
}

func (p *pack) readAt(offset, limit int64, depth int) (object, error) {
	key := p.cacheKey(offset)
	if hit, ok := p.cache.Get(key); ok {
		if hit.Size() > limit {
			return object{}, detectors.ErrTooLarge
		}
		return hit.(cachedObject).object, nil
	}
	header, err := p.seek(offset)
	if err != nil {
		return object{}, err
	}
	found := object{kind: header.Type}
	switch {
	case header.Type.IsDelta():
		found, err = p.readDelta(header, limit, depth)
	case header.Length > limit:
		err = detectors.ErrTooLarge
	default:
		found.data, err = p.inflate(header)
	}
	if err != nil {
		return object{}, err
	}
	p.cache.Put(cachedObject{key: key, object: found})
	return found, nil
}

// seek reads the header of the entry at an offset: https://git-scm.com/docs/gitformat-pack
func (p *pack) seek(offset int64) (*packfile.ObjectHeader, error) {
	if offset < 0 {
		return nil, errors.New("an entry lies before its start")
	}
	p.input.Reset(io.NewSectionReader(p.file, offset, math.MaxInt64-offset))
	// A varint has the type in bits 4 to 6, amid the length.
	field, err := binary.ReadUvarint(p.input)
	header := &packfile.ObjectHeader{Type: plumbing.ObjectType(field >> 4 & 7), Length: int64(field>>7<<4 | field&15)} //nolint:gosec // 61 bits at most
	switch {
	case err != nil:
	case header.Type == plumbing.OFSDeltaObject:
		var distance int64
		distance, err = gitbinary.ReadVariableWidthInt(p.input)
		header.OffsetReference = offset - distance
	case header.Type == plumbing.REFDeltaObject:
		_, err = io.ReadFull(p.input, header.Reference[:])
	}
	return header, err
}

// inflate reads the entry whose header seek has just passed.
func (p *pack) inflate(header *packfile.ObjectHeader) (_ []byte, err error) {
	if used, ok := p.inflater.(zlib.Resetter); ok {
		err = used.Reset(p.input, nil)
	} else {
		p.inflater, err = zlib.NewReader(p.input)
	}
	if err != nil {
		return nil, err
	}
	return readSized(p.inflater, header.Length)
}

func (p *pack) readDelta(header *packfile.ObjectHeader, limit int64, depth int) (object, error) {
	if depth > maxDeltaChain {
		return object{}, errors.New("its deltas form a loop")
	}
	if header.Length > maxObjectSize {
		return object{}, detectors.ErrTooLarge
	}
	delta, err := p.inflate(header)
	if err != nil {
		return object{}, err
	}
	// A delta starts with the sizes of its base and of its result.
	_, n := binary.Uvarint(delta)
	if size, _ := binary.Uvarint(delta[max(n, 0):]); size > uint64(limit) {
		return object{}, detectors.ErrTooLarge
	}
	baseOffset := header.OffsetReference
	if header.Type == plumbing.REFDeltaObject {
		if baseOffset, err = p.index.offset(header.Reference); err != nil {
			return object{}, errors.New("a delta has no base")
		}
	}
	base, err := p.readAt(baseOffset, maxObjectSize, depth+1)
	if err != nil {
		return object{}, err
	}
	data, err := packfile.PatchDelta(base.data, delta)
	return object{base.kind, data}, err
}

// cacheKey names an entry by its place. A delta knows its base by offset alone, and finding
// the base's id would take the whole index.
func (p *pack) cacheKey(offset int64) (key plumbing.Hash) {
	binary.BigEndian.PutUint32(key[:], p.number)
	binary.BigEndian.PutUint64(key[4:], uint64(offset))
	return key
}

// A cachedObject fits an object to go-git's cache, which asks only for its key and size.
type cachedObject struct {
	plumbing.EncodedObject
	key    plumbing.Hash
	object object
}

func (c cachedObject) Hash() plumbing.Hash { return c.key }
func (c cachedObject) Size() int64         { return int64(len(c.object.data)) }
