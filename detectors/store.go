package detectors

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/gob"
	"fmt"
	"hash/crc64"
	"io/fs"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A Store keeps what scans of one repository derive, so that later ones read less, in this process or another.
// It changes no finding, but a scan that reads less may stay within a limit that another meets.
//
// A key is 32 hex digits, and so can name a file. A value has at most 1 MiB, and no text of any file.
// A Store may lose or damage any value, but must be safe from whoever writes the changes, who could forge one.
//
// With a Store, Scan may ask the target for the trees and blobs of an earlier target. An error there only costs time.
type Store interface {
	// Load returns what was last saved under a key, or nil if there is nothing or it cannot be read.
	Load(ctx context.Context, key string) []byte
	// Save replaces the value of a key, if it can.
	Save(ctx context.Context, key string, value []byte)
}

//go:embed *.go policy/*.go internal/*/*.go
var sources embed.FS

// EngineVersion differs between builds that may judge a change differently. It is made from the source of
// this package, and from the versions of Go and of every library.
func EngineVersion() string { return engineVersion() }

var engineVersion = sync.OnceValue(func() string {
	sum := crc64.New(crc64.MakeTable(crc64.ECMA))
	_ = fs.WalkDir(sources, ".", func(path string, _ fs.DirEntry, _ error) error {
		if !strings.HasSuffix(path, "_test.go") {
			text, _ := sources.ReadFile(path) // a folder has none
			_, _ = sum.Write(text)
		}
		return nil
	})
	parts := []string{fmt.Sprint(sum.Sum64()), runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, library := range build.Deps {
			parts = append(parts, library.Path, library.Version, library.Sum)
		}
	}
	return fingerprint(parts)
})

// A shelf is a Store as one scan uses it. It seals each value with its key, and so with the engine's version.
type shelf struct {
	ctx   context.Context
	store Store
}

func storeKey(name string) string { return fingerprint([]string{EngineVersion(), name}) }

func seal(key string, content []byte) []byte {
	sum := sha256.Sum256(append([]byte(key), content...))
	return sum[:]
}

// load returns nil unless the store has a whole value of that name.
func load[T any](s shelf, name string) *T {
	key := storeKey(name)
	value := s.store.Load(s.ctx, key)
	if len(value) < sha256.Size {
		return nil
	}
	loaded, content := new(T), value[sha256.Size:]
	if !bytes.Equal(value[:sha256.Size], seal(key, content)) || gob.NewDecoder(bytes.NewReader(content)).Decode(loaded) != nil {
		return nil
	}
	return loaded
}

func save[T any](s shelf, name string, value *T) {
	var content bytes.Buffer
	if key := storeKey(name); gob.NewEncoder(&content).Encode(value) == nil && sha256.Size+content.Len() <= limit.StoredValue.Max {
		s.store.Save(s.ctx, key, append(seal(key, content.Bytes()), content.Bytes()...))
	}
}
