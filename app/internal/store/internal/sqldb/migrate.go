package sqldb

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

// migrations has a file for each version of the schema, named NUMBER_name.sql. It is a text/template
// that is given the dialect, and runs whole in one transaction, after River's own migrations.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (db *DB) migrate(ctx context.Context) error {
	steps, err := migrationSteps(db.Dialect)
	if err != nil {
		return err
	}
	ctx, unlock, err := db.peers.lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()
	ctx = unhurried(ctx)
	ours, err := goose.NewProvider(db.Dialect.goose, db.writers, nil, goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	} else if found > known {
		return fmt.Errorf("its schema is version %d, and this holdgate knows only up to %d; run a newer holdgate, or restore a backup", found, known)
	}
	rivers, err := rivermigrate.New(db.River, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := rivers.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	_, err = ours.Up(ctx)
	return err
}

func migrationSteps(dialect *Dialect) ([]*goose.Migration, error) {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	var steps []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			var script strings.Builder
			source, err := template.ParseFS(migrations, name)
			if err == nil {
				err = source.Execute(&script, dialect)
			}
			if err == nil {
				_, err = tx.ExecContext(ctx, script.String())
			}
			return err
		}}, nil))
	}
	return steps, nil
}
