package sqldb_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

func TestAKeptStatementServesNestedAndFailedUses(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), dbtest.Open(t, dbtest.New(t, "sqlite"))
	const query = `SELECT value FROM json_each($1)`
	check(t, db.Transact(ctx, func(tx *sqldb.Tx) error {
		for i := range sqldb.KeptStatements + 1 {
			var got []int
			for outer, err := range sqldb.Rows(ctx, tx, func(n *int) []any { return []any{n} }, query, `[1, 2]`) {
				check(t, err)
				if _, err := sqldb.Column[int](ctx, tx, query, `[`); err == nil {
					t.Error("malformed JSON was read")
				}
				got = slices.Concat(got, []int{outer}, dbtest.Must(sqldb.Column[int](ctx, tx, query, `[3]`))(t))
			}
			got = append(got, dbtest.Must(sqldb.Column[int](ctx, tx, fmt.Sprint(`SELECT `, i)))(t)...)
			if !slices.Equal(got, []int{1, 3, 2, 3, i}) {
				t.Fatalf("round %d: got %v", i, got)
			}
		}
		return nil
	}))
}
