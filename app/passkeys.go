package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A Passkey is one that someone has enrolled in the inbox. Its text has been through detectors.Printable.
type Passkey struct {
	Fingerprint string `json:"fingerprint"`
	OwnerID     int64  `json:"owner_id"`
	Owner       string `json:"owner"`
	Label       string `json:"label"`
	// State is "enrolled", "confirmed" or "removed". Only one that is confirmed counts.
	State    string    `json:"state"`
	Enrolled time.Time `json:"enrolled"`
	Used     time.Time `json:"used,omitzero"`
}

func passkeyOf(p store.Passkey) Passkey {
	return Passkey{p.Fingerprint, p.Owner.ID, detectors.Printable(p.Owner.Login), p.Label, string(p.State), p.Enrolled, p.Used}
}

func storedPasskeys(ctx context.Context, database string) ([]store.Passkey, error) {
	db, err := store.OpenReader(ctx, database)
	if err != nil {
		return nil, explainDatabase(err)
	}
	defer db.Close()
	return db.Passkeys(ctx, 0)
}

// ReadPasskeys returns all in a server's database, oldest first. It only reads, and the server may be running.
func ReadPasskeys(ctx context.Context, database string) (all []Passkey, err error) {
	stored, err := storedPasskeys(ctx, database)
	for _, p := range stored {
		all = append(all, passkeyOf(p))
	}
	return all, err
}

// ConfirmPasskey lets the passkey with a fingerprint count from now on. The server may be running.
func ConfirmPasskey(ctx context.Context, database, fingerprint string) (Passkey, error) {
	return movePasskey(ctx, database, fingerprint, store.Confirmed)
}

// RemovePasskey ends the use of a passkey for good. The approvals that it has given stand until they are revoked.
func RemovePasskey(ctx context.Context, database, fingerprint string) (Passkey, error) {
	return movePasskey(ctx, database, fingerprint, store.Removed)
}

// spoken reads a fingerprint as someone may have written it down. Its alphabet has no 0, 1 or 8.
var spoken = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B")

func movePasskey(ctx context.Context, database, fingerprint string, to store.PasskeyState) (none Passkey, err error) {
	all, err := storedPasskeys(ctx, database) // so that a mistaken database is neither made nor upgraded
	if err != nil {
		return none, err
	}
	i := slices.IndexFunc(all, func(p store.Passkey) bool {
		return strings.EqualFold(spoken.Replace(p.Fingerprint), spoken.Replace(strings.TrimSpace(fingerprint)))
	})
	switch {
	case i < 0:
		return none, fmt.Errorf("no passkey has the fingerprint %q; ask its owner for all 16 characters", fingerprint)
	case all[i].State == to:
		return passkeyOf(all[i]), nil
	case all[i].State == store.Removed:
		return none, errors.New("that passkey has been removed, which is for good; its owner must enrol another")
	}
	db, err := store.Open(ctx, database, slog.New(slog.DiscardHandler), time.Now)
	if err != nil {
		return none, explainDatabase(err)
	}
	defer db.Close()
	if err := db.MovePasskey(ctx, all[i], to, "the operator"); err != nil {
		return none, err
	}
	all[i].State = to
	return passkeyOf(all[i]), nil
}
