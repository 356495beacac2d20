package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// GitHub refuses one request and would answer the next, so only the server's own restraint keeps the count down.
func TestLimitedInstallationWaitsWhileAnotherIsServed(t *testing.T) {
	t.Parallel()
	spent := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(time.Now().Add(time.Hour).Unix())}}
	slowDown := http.Header{"Retry-After": {"3600"}}
	forEach(t, map[string]githubtest.Fault{
		"primary 403":   {Status: http.StatusForbidden, Header: spent},
		"primary 429":   {Status: http.StatusTooManyRequests, Header: spent},
		"secondary 403": {Status: http.StatusForbidden, Header: slowDown},
		"secondary 429": {Status: http.StatusTooManyRequests, Header: slowDown},
	}, func(t *testing.T, limit githubtest.Fault) {
		w := newWorld(t)
		limit.Operation, limit.Times = "pulls/get", 1
		first, opened := w.proposal("first", clean)
		w.failDuring(limit, deliveries{opened})
		w.kill()
		w.start() // the wait is stored, so it binds every process

		second, sent := w.propose("second", mainBranch, clean)
		w.send(sent)
		other := *w
		other.repo = w.github.NewRepo("other", "gadgets", news)
		served, opened := other.proposal("topic", clean)
		w.send(deliveries{opened})
		eventually(t, "the other installation's verdict", func() bool {
			run, _ := other.repo.Check(served.Head(), checkName)
			return run.Passes() && w.count(runningJobs) == 0
		})

		requests := w.github.Requests()
		refused := slices.IndexFunc(requests, func(r githubtest.Request) bool { return r.Status == limit.Status })
		for _, request := range requests[refused+1:] {
			if strings.Contains(request.URI, w.repo.FullName()) {
				t.Errorf("after the limit, the server asked for %s", request.URI)
			}
		}
		w.wantNeverPassed(first)
		w.wantNeverPassed(second)
	})
}

// GitHub stalls during the burst, so that the count does not depend on who is faster.
func TestBurstOfPushesCostsFewCalls(t *testing.T) {
	t.Parallel()
	const pushes = 50
	w := newWorld(t)
	p := w.open(held)

	earlier := len(w.github.Requests())
	burst, end := context.WithCancel(t.Context())
	w.github.OnRequest(func(githubtest.Request) { <-burst.Done() })
	for i := range pushes {
		w.send(p.Push(w.author, task(fmt.Sprint("./setup.sh ", i))))
	}
	end()
	w.drain()
	wantText(t, page(w.wantAlwaysHeld(p)), fmt.Sprint("./setup.sh ", pushes-1))

	charged, total := map[string]int{}, 0
	for _, call := range w.github.Requests()[earlier:] {
		if call.Status != http.StatusNotModified {
			charged[call.Operation]++
			total++
		}
	}
	// How many are answered 304 depends on how many workers had begun. Package judge counts them all, with one.
	t.Logf("%d requests, of which these are charged: %v", len(w.github.Requests())-earlier, charged)
	if total > 40 || charged["checks/create"]+charged["checks/update"] > 2 {
		t.Error("want at most 40 charged calls, and 2 writes of a check")
	}
}
