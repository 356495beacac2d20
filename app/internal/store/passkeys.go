package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Passkey is a credential that someone has enrolled on the pages.
type Passkey struct {
	// ID is the hash of the credential's own id. Fingerprint is what its owner tells the operator.
	ID, Fingerprint string
	Owner           gate.Person
	// Label is the owner's name for it, and Credential the JSON that verifies its signatures.
	Label, Credential string
	State             PasskeyState
	// Used is zero until it has signed a release.
	Enrolled, Used time.Time
}

// PasskeyState says whether a passkey counts.
type PasskeyState string

// The states, which are stored data. A passkey only moves down this list.
const (
	Enrolled  PasskeyState = "enrolled"
	Confirmed PasskeyState = "confirmed"
	Removed   PasskeyState = "removed"
)

// These are returned wrapped.
var (
	ErrPasskeyKnown   = errors.New("it is enrolled already, or has been removed")
	ErrPasskeyChanged = errors.New("it has been used or removed meanwhile")
)

const selectPasskeys = `SELECT id, fingerprint, user_id, login, label, credential, state, enrolled_at, used_at FROM passkeys `

func (p *Passkey) fields() []any {
	return []any{&p.ID, &p.Fingerprint, &p.Owner.ID, &p.Owner.Login, &p.Label, &p.Credential, &p.State, (*instant)(&p.Enrolled), (*instant)(&p.Used)}
}

// Passkeys returns those of a user or, for 0, of everyone, oldest first. Removed ones are among them.
func (r *Reader) Passkeys(ctx context.Context, user int64) ([]Passkey, error) {
	if !r.db.IsCurrent() {
		return nil, nil
	}
	all, err := sqldb.All(ctx, r.db, (*Passkey).fields, selectPasskeys+`WHERE $1 IN (user_id, CAST(0 AS BIGINT)) ORDER BY enrolled_at, id`, user)
	return all, sqldb.Wrap("read passkeys", err)
}

// Passkey returns the one with an ID, whoever owns it.
func (r *Reader) Passkey(ctx context.Context, id string) (Passkey, bool, error) {
	p, found, err := sqldb.First(ctx, r.db, (*Passkey).fields, selectPasskeys+`WHERE id = $1`, id)
	return p, found, sqldb.Wrap("read passkeys", err)
}

// Enrol stores and audits a passkey, which does not count until it is confirmed.
func (s *Store) Enrol(ctx context.Context, p Passkey) error {
	return sqldb.Wrap("enrol passkey", s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		added, err := tx.Change(ctx, `
			INSERT INTO passkeys (id, fingerprint, user_id, login, label, credential, state, enrolled_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT DO NOTHING`, p.ID, p.Fingerprint, p.Owner.ID, p.Owner.Login, p.Label, p.Credential, Enrolled, s.now().UnixMilli())
		if err != nil || !added {
			return cmp.Or(err, ErrPasskeyKnown)
		}
		return s.audit(ctx, tx, p.entry(Enrolled, ""))
	}))
}

// MovePasskey gives a passkey another state, unless it has left the one that it had, and audits that. by says who did it.
func (s *Store) MovePasskey(ctx context.Context, p Passkey, to PasskeyState, by string) error {
	return sqldb.Wrap("change passkey", s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		moved, err := tx.Change(ctx, `UPDATE passkeys SET state = $1 WHERE id = $2 AND state = $3`, to, p.ID, p.State)
		if err != nil || !moved {
			return cmp.Or(err, ErrPasskeyChanged)
		}
		return s.audit(ctx, tx, p.entry(to, ", by "+by))
	}))
}

// entry is of no repository. Its actor is the passkey's owner.
func (p Passkey) entry(state PasskeyState, remark string) Entry {
	return Entry{Action: "passkey", Outcome: string(state), ActorID: p.Owner.ID, ActorLogin: p.Owner.Login, Reason: "passkey " + p.Fingerprint + remark}
}

// AcceptSigned is Accept for an approval that a passkey has signed. In the same transaction it makes sure that
// the passkey is still as it was read, and confirmed, and stores its credential with the new signature count.
func (s *Store) AcceptSigned(ctx context.Context, d Delivery, p Passkey, credential string) error {
	return sqldb.Wrap("store approval", s.db.Transact(ctx, func(tx *sqldb.Tx) error {
		counts, err := tx.Change(ctx, `UPDATE passkeys SET credential = $1, used_at = $2 WHERE id = $3 AND state = $4 AND credential = $5`,
			credential, s.now().UnixMilli(), p.ID, Confirmed, p.Credential)
		if err != nil || !counts {
			return cmp.Or(err, ErrPasskeyChanged)
		}
		return s.accept(ctx, tx, d)
	}))
}
