package logs

import (
	"log/slog"
	"strings"
	"testing"
)

func TestLinesNameTheirWorkOnce(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	log := WithContext(slog.New(slog.NewTextHandler(&out, nil))).With("app", 1)
	ctx := About(t.Context(), slog.String("delivery", "d\n1"), slog.String("repo", "acme/old"), slog.String("subject", ""))
	log.InfoContext(ctx, "renamed", "repo", "acme/new")
	log.InfoContext(ctx, "again")
	log.InfoContext(t.Context(), "outside")
	for _, want := range []string{
		`msg=renamed app=1 repo=acme/new delivery="d\n1"`,
		`msg=again app=1 delivery="d\n1" repo=acme/old`,
		`msg=outside app=1`,
	} {
		if !strings.Contains(out.String(), want+"\n") {
			t.Errorf("no line ends in %s:\n%s", want, out.String())
		}
	}
}
