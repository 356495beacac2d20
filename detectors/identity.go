package detectors

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// newFinding returns a hold under a rule. Its id is a fingerprint of the rule, the path and identity,
// which must have all that a human approves: an approval outlasts any change that leaves the id alone.
func newFinding(rule surface.Rule, path, summary string, identity ...string) draft {
	return draft{isGrave: rule.Grave, Finding: Finding{
		ID:   fingerprint(append([]string{rule.ID, path}, identity...)),
		Rule: rule.ID, Hold: true, Path: path,
		Tool: rule.Tool, When: string(rule.When), Summary: summary,
	}}
}

// fileFinding returns a hold on a file as a whole, identified by its modes and blob ids.
func fileFinding(rule surface.Rule, delta files.Delta, summary string, identity ...string) draft {
	return newFinding(rule, delta.Path, summary, append(identity, modes(delta), delta.Old.ID, delta.New.ID)...)
}

func (d draft) asNotice() draft {
	d.Hold, d.Severity, d.Gains, d.changes = false, Info, nil, nil
	return d
}

func modes(delta files.Delta) string { return fmt.Sprintf("%o %o", delta.Old.Mode, delta.New.Mode) }

// fingerprint is SHA-256, cut to 128 bits, over parts that cannot run into each other.
func fingerprint(parts []string) string {
	text := make([]byte, 0, 1<<10)
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// A findingKey tells apart the entries of a report.
type findingKey struct {
	id, path, summary string
	line              int
}

func (f Finding) key() findingKey { return findingKey{f.ID, f.Path, f.Summary, f.Line} }
