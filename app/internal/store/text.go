package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/riverqueue/river/rivertype"
)

// storable replaces what PostgreSQL refuses in text. Otherwise a pull request could make a statement fail for good.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// escapedNUL steps over escaped backslashes, so that it finds only real escapes.
var escapedNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`)

// storableJob does the same for a job, whose JSON is valid UTF-8 already.
func storableJob(_ context.Context, job *rivertype.JobInsertParams) error {
	job.EncodedArgs = []byte(escapedNUL.Replace(string(job.EncodedArgs)))
	return nil
}

// indexable shortens text that someone typed, for a column with an index: a row of one holds about
// 2,700 bytes in PostgreSQL. Texts that differ still do. GitHub itself keeps names within the limit.
func indexable(text string) string {
	const limit = 255
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s…%x", storable(text[:limit]), sha256.Sum256([]byte(text)))
}
