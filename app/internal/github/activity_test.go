package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestDeletingABranchIsNoPush(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := `{"token": "token"}`
		if strings.HasSuffix(r.URL.Path, "/activity") {
			reply = `[{"activity_type": "branch_creation", "actor": {"id": 1}}, {"activity_type": "branch_deletion", "actor": {"id": 2}}, {"actor": {"id": 3}}]`
		}
		_, _ = io.WriteString(w, reply)
	}))
	defer server.Close()
	repo := must(NewApp(server.URL, githubtest.AppID, githubtest.PrivateKey())).Repo(gate.Repo{Name: "acme/widgets"})
	want := []gate.Person{{ID: 1, Human: true}, {ID: 3, Human: true}}
	if diff := cmp.Diff(want, must(repo.Pushers(t.Context(), "topic"))); diff != "" {
		t.Error(diff)
	}
}
