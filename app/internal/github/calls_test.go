package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/manifest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// scripted returns a repository for which GitHub gives out tokens, and answers all else as it is told.
func scripted(answer func(*http.Request) (status int, body string)) *Repo {
	app := must(NewApp("http://127.0.0.1/", githubtest.AppID, githubtest.PrivateKey()))
	app.SetTransport(roundTripFunc(func(request *http.Request) (*http.Response, error) {
		status, body := http.StatusCreated, `{"token": "token", "expires_at": "2999-01-01T00:00:00Z"}`
		if !strings.HasSuffix(request.URL.Path, "/access_tokens") {
			status, body = answer(request)
		}
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
	}))
	return app.Repo(gate.Repo{ID: 1, Installation: 1, Name: "acme/widgets"})
}

// everyCall finds the package's calls by reflection, so that a new one is tested without being listed.
// They are the exported methods that take a context.
func everyCall(ctx context.Context, repo *Repo) map[string]func() error {
	calls := map[string]func() error{}
	account := &Account{Login: "acme", IsOrganization: true, outside: repo}
	for _, receiver := range []any{repo, repo.app, account, repo.Reader(), snapshot{Reader: repo.Reader()}, repo.ActionVersions()} {
		for method, bound := range reflect.ValueOf(receiver).Methods() {
			if bound.Type().NumIn() == 0 || bound.Type().In(0) != reflect.TypeFor[context.Context]() {
				continue
			}
			arguments := []reflect.Value{reflect.ValueOf(ctx)}
			for i := 1; i < bound.Type().NumIn(); i++ {
				arguments = append(arguments, sample(bound.Type().In(i), i))
			}
			calls[method.Name] = func() error {
				results := bound.Call(arguments)
				err, _ := results[len(results)-1].Interface().(error)
				return err
			}
		}
	}
	return calls
}

// sample returns a value for the parameter at a position. A commit's id does for any name.
func sample(of reflect.Type, position int) reflect.Value {
	value := reflect.New(of).Elem()
	switch {
	case of == reflect.TypeFor[SecretStore]():
		return reflect.ValueOf(RepositorySecrets)
	case of.Kind() == reflect.String:
		value.SetString(strings.Repeat(fmt.Sprint(position), 40))
	case value.CanInt():
		value.SetInt(1)
	}
	return value
}

// personal are the calls that only commands make, with a person's token.
var personal = []string{
	"Account", "ClassicRules", "CreateRuleset", "Environments", "Gate", "Installations", "IsGated",
	"Repositories", "Ruleset", "RulesetRules", "Rulesets", "SecretNames", "TeamID",
}

func TestManifestGrantsWhatIsNeededAndNoMore(t *testing.T) {
	t.Parallel()
	needed := map[string]string{"statuses": "write"} // by no call, but for a required check to be pinned to the App
	need := func(name, level string) {
		if name != "" && needed[name] != "write" {
			needed[name] = level
		}
	}
	requests := 0
	repo := scripted(func(request *http.Request) (int, string) {
		name, level, routed := githubtest.RequestNeeds(request)
		if requests++; !routed {
			t.Errorf("the stand-in has no route for %s %s", request.Method, request.URL.Path)
		}
		need(name, level)
		return http.StatusBadGateway, ""
	})
	for name, call := range everyCall(t.Context(), repo) {
		if before := requests; !slices.Contains(personal, name) && (call() == nil || requests == before) {
			t.Errorf("%s made no request, or took an outage for an answer", name)
		}
	}
	for _, event := range manifest.Read().Events {
		if githubtest.EventNeeds(event) == "" {
			t.Errorf("the stand-in does not know the event %s", event)
		}
		need(githubtest.EventNeeds(event), "read")
	}
	if diff := cmp.Diff(needed, manifest.Read().Permissions); diff != "" {
		t.Errorf("(-needed +app.yml):\n%s", diff)
	}
}

func TestNoReadTakesAnEmptyReplyForAnAnswer(t *testing.T) {
	t.Parallel()
	// For these, an object without fields says no more than their callers allow for.
	const emptyObject = "{}"
	lenient := []string{"Account", "ClassicRules", "Describe", "IsGated", "Payload", "Ruleset"}
	for _, reply := range []struct {
		status int
		body   string
	}{{200, ""}, {200, "null"}, {200, " \n"}, {200, "\nnull\n"}, {200, emptyObject}, {202, "[]"}, {204, ""}, {304, ""}, {422, `{"message": "Validation Failed"}`}} {
		var method string
		calls := everyCall(t.Context(), scripted(func(request *http.Request) (int, string) {
			method = request.Method
			return reply.status, reply.body
		}))
		for _, name := range slices.Sorted(maps.Keys(calls)) {
			err := calls[name]()
			switch {
			case method != http.MethodGet, reply.body == emptyObject && slices.Contains(lenient, name):
			case name == "Lookup" && reply.status == http.StatusUnprocessableEntity: // its answer is "unknown"
			case err == nil:
				t.Errorf("%v: %s succeeded", reply, name)
			case errors.Is(err, ErrNotFound) && name != "InstalledOn": // for which that means a list that is withheld
				t.Errorf("%v: %s says that its object is gone: %v", reply, name, err)
			}
		}
	}
}

func TestANameCannotLeadToAnotherCall(t *testing.T) {
	t.Parallel()
	repo := scripted(func(request *http.Request) (int, string) {
		t.Errorf("requested %s", request.URL)
		return http.StatusOK, "{}"
	})
	ctx, errs := t.Context(), map[string]error{}
	_, errs["branch"] = repo.Tip(ctx, "../tags/v1")
	_, errs["prefix"] = repo.TipsUnder(ctx, "../tags/")
	_, errs["commit"] = repo.NewestChecks(ctx, "..", 1)
	_, errs["protection"] = repo.ClassicRules(ctx, "..")
	for name, err := range errs {
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if version, err := repo.ActionVersions().Lookup(t.Context(), "../user", "v1", "v2"); err != nil || version.Standing != detectors.StandingUnknown {
		t.Errorf("action: got %+v, %v", version, err)
	}
}
