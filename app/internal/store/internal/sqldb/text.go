package sqldb

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// storable replaces what PostgreSQL refuses in text. Otherwise a pull request could make a statement fail for good.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Indexable shortens text that someone typed, for a column with an index: a row of one holds about
// 2,700 bytes in PostgreSQL. Texts that differ still do. GitHub itself keeps names within the limit.
func Indexable(text string) string {
	const limit = 255
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s…%x", storable(text[:limit]), sha256.Sum256([]byte(text)))
}
