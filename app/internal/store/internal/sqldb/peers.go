package sqldb

import (
	"context"
	"database/sql"
	"errors"
)

// ErrCutOff is why a replica stops what it was doing: it has lost its session, and with that its locks and jobs.
var ErrCutOff = errors.New("this replica lost its session with the database")

// peers is how a server gets along with the others on its database: as a soleServer or as a replica.
type peers interface {
	// name, claim and enter are DB.ServerName, DB.Claim and DB.Enter.
	name() string
	claim(ctx context.Context) error
	enter(ctx context.Context) (present context.Context, leave func(), err error)
	// lock is DB.Lock, for a key that no one else in this process holds or awaits.
	lock(ctx context.Context, key string) (held context.Context, unlock func(), err error)
	// admit returns when tx is the only writer in its scope, unless what enter or lock gave ctx is lost.
	admit(ctx context.Context, tx *sql.Tx, repo int64) error
	close() error
}

// ServerName returns this server's name, which is that of no other, past or present.
func (db *DB) ServerName() string { return db.peers.name() }

// Claim makes this server one that works on the queue. A SQLite file has room for only one.
func (db *DB) Claim(ctx context.Context) error { return db.peers.claim(ctx) }

// Enter returns a context that ends, with ErrCutOff as its cause, once the other servers may take this one for gone.
func (db *DB) Enter(ctx context.Context) (present context.Context, leave func(), err error) {
	return db.peers.enter(ctx)
}
