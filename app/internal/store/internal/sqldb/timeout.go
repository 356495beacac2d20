package sqldb

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// statementTimeout gives up on a statement from our side, since a server that has vanished cannot.
type statementTimeout struct{}

type (
	unhurriedKey    struct{}
	endStatementKey struct{}
)

// unhurried exempts the statements made under a context.
func unhurried(ctx context.Context) context.Context {
	return context.WithValue(ctx, unhurriedKey{}, true)
}

// TraceQueryStart implements pgx.QueryTracer. River rebuilds its indexes daily, under a time limit of its own.
func (statementTimeout) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if ctx.Value(unhurriedKey{}) != nil || strings.HasPrefix(query.SQL, "REINDEX") {
		return ctx
	}
	ctx, cancel := context.WithTimeout(ctx, AnswerTimeout)
	return context.WithValue(ctx, endStatementKey{}, cancel)
}

// TraceQueryEnd implements pgx.QueryTracer.
func (statementTimeout) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if cancel, ok := ctx.Value(endStatementKey{}).(context.CancelFunc); ok {
		cancel()
	}
}
