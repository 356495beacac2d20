package sqldb

import (
	"context"
	"fmt"
	"time"
)

// BatchRows keeps the transactions of bulk work short enough for deliveries to pass between them.
const BatchRows = 250

// A PruneRule changes the rows of a table that match a condition, in which $1 is the time that lies Age ago.
// The change must make the condition false. Key lists the columns that identify a row.
type PruneRule struct {
	Change, Table, Key, Where string
	Age                       time.Duration
}

// Prune applies rules in order, a batch of rows at a time. Replicas may call it at the same time.
func (db *DB) Prune(ctx context.Context, now time.Time, rules []PruneRule) error {
	for _, rule := range rules {
		// The outer condition spares a row that another transaction has changed meanwhile.
		statement := fmt.Sprintf(`%s WHERE (%[2]s) IN (SELECT %[2]s FROM %[3]s WHERE %[4]s LIMIT %[5]d) AND %[4]s`,
			rule.Change, rule.Key, rule.Table, rule.Where, BatchRows)
		for more := true; more; {
			err := db.Transact(ctx, func(tx *Tx) (err error) {
				more, err = tx.Change(ctx, statement, now.Add(-rule.Age).UnixMilli())
				return err
			})
			if err != nil {
				return Wrap("prune "+rule.Table, err)
			}
		}
	}
	return nil
}
