package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors/policy"
)

// SavePolicy keeps a repository's last valid policy, as JSON. The file's free text is left out, since it could hold a credential.
func (s *Store) SavePolicy(ctx context.Context, repo int64, valid policy.Policy) error {
	valid.Allow = slices.Clone(valid.Allow)
	for i := range valid.Allow {
		valid.Allow[i].Reason = ""
	}
	settings, err := json.Marshal(valid)
	if err != nil {
		return sqldb.Wrap("store policy", err)
	}
	same, err := sqldb.Exists(ctx, s.db, `FROM policies WHERE repo_id = $1 AND settings = $2`, repo, string(settings))
	if err == nil && !same {
		err = s.db.ExecIn(ctx, repo, `
			INSERT INTO policies (repo_id, settings) VALUES ($1, $2)
			ON CONFLICT (repo_id) DO UPDATE SET settings = excluded.settings`, repo, string(settings))
	}
	return sqldb.Wrap("store policy", err)
}

// LastValidPolicy returns what SavePolicy was last given, or else fallback. Even with an error, it returns a policy.
func (s *Store) LastValidPolicy(ctx context.Context, repo int64, fallback *policy.Policy) (*policy.Policy, error) {
	last := fallback
	stored, err := sqldb.Column[string](ctx, s.db, `SELECT settings FROM policies WHERE repo_id = $1`, repo)
	if err == nil && len(stored) > 0 {
		last = policy.Default()
		err = json.Unmarshal([]byte(stored[0]), last)
	}
	return last, sqldb.Wrap("read last valid policy", err)
}
