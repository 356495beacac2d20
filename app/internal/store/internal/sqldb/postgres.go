package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// A replica has these connections at most, and one each for its session and for word of new jobs.
const (
	postgresWriters = 10
	postgresReaders = 6
)

const (
	// A replica that freezes or vanishes in a transaction must not keep the others from writing.
	// Each statement must see what was committed while its transaction waited for its turn.
	writeSettings = `SET idle_in_transaction_session_timeout = '5s'; SET default_transaction_isolation = 'read committed';
		SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3`
	// Compiling a query would take longer than running it.
	readSettings = `SET default_transaction_read_only = on; SET jit = off`
)

func postgresConfig(location string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(location)
	if err != nil {
		// The error itself quotes the URL.
		return nil, Wrap("read the URL's settings", cmp.Or(errors.Unwrap(err), errors.New("sslmode, the port or another is not valid")))
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, AnswerTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "holdgate")
	return config, nil
}

func openPostgres(location string) (*DB, error) {
	config, err := postgresConfig(location)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.Tracer = statementTimeout{}
	config.MinConns, config.MaxConns = 0, 1
	listeners, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	writers := pooled(postgresPool(config.ConnConfig, writeSettings), postgresWriters)
	return &DB{
		Reader:     Reader{readers: pooled(postgresPool(config.ConnConfig, readSettings), postgresReaders)},
		writers:    writers,
		River:      riverdatabasesql.NewWithPgxListener(writers, listeners),
		peers:      newReplica(config.ConnConfig, listeners),
		precedence: newPrecedence(postgresWriters - 3), // River needs connections too
	}, nil
}

func openPostgresReader(location string) (*sql.DB, error) {
	config, err := postgresConfig(location)
	if err != nil {
		return nil, Wrap("open database "+Describe(location), err)
	}
	return postgresPool(config.ConnConfig, readSettings), nil
}

func explainPostgres(described string, err error) error {
	const undefinedTable, undefinedColumn = "42P01", "42703"
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok && (cause.Code == undefinedTable || cause.Code == undefinedColumn) {
		return errForeign(described)
	}
	return Wrap("open database "+described, err)
}

func postgresPool(config *pgx.ConnConfig, settings string) *sql.DB {
	return sql.OpenDB(postgresConnector{stdlib.GetConnector(*config.Copy(), stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, settings)
		return err
	}))})
}

type postgresConnector struct{ driver.Connector }

// Connect implements driver.Connector.
func (c postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return postgresConn{conn.(*stdlib.Conn)}, nil
}

type postgresConn struct{ *stdlib.Conn }

// CheckNamedValue sees every argument of every statement, and makes text storable.
func (postgresConn) CheckNamedValue(arg *driver.NamedValue) error {
	if value := reflect.ValueOf(arg.Value); value.Kind() == reflect.String {
		arg.Value = storable(value.String())
	}
	return nil
}

// ResetSession bounds the ping that precedes the reuse of an idle connection.
func (c postgresConn) ResetSession(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, AnswerTimeout/4)
	defer cancel()
	return c.Conn.ResetSession(ctx)
}
