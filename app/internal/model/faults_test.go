package model

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// mostInterruptions ends a history in which each deed causes so many calls that it leads to more deeds.
const mostInterruptions = 40

// RoundTrip is the server's way to GitHub. At each call the job stops, and another may go on, or people may act.
func (w *world) RoundTrip(request *http.Request) (response *http.Response, err error) {
	if strings.HasSuffix(request.URL.Path, "/access_tokens") {
		return w.serve(request) // the caller holds a mutex, and synctest cannot tell that another job waits for that
	}
	if strings.Contains(request.URL.Path, "/git/blobs/") {
		return w.hub.RoundTrip(request) // which are read ahead is not up to the seed, so they must not draw on it
	}
	caller, _ := request.Context().Value(jobKey{}).(*job)
	cmp.Or(caller, w.turn.Load()).stop(request.Method+" "+request.URL.RequestURI(), func() {
		if w.perMille(w.weather.interruptions) && w.counts[interruption] < mostInterruptions {
			w.tell("  meanwhile:")
			w.counts[interruption]++
			w.act()
			w.deliverSome()
		}
		if w.lag != nil && !time.Now().Before(w.lag.until) {
			w.catchUp()
		}
		w.counts.addIf(laggingCall, w.lag != nil)
		response, err = w.serve(request) //nolint:bodyclose // it is the caller's
	})
	return response, err
}

// serve answers a call, unless that fails or the server dies, either before or after it takes effect.
func (w *world) serve(request *http.Request) (*http.Response, error) {
	dies := w.perMille(w.weather.crashes)
	if dies && w.chance(50) {
		w.kill("before " + describe(request))
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	odds := w.weather.faults
	if request.Method != http.MethodGet {
		odds *= 4 // writes are few, and matter most
	}
	fails := w.perMille(odds)
	if fails && w.chance(50) {
		w.refuse(request)
		fails = false
	}
	response, err := w.forward(request)
	if err != nil || !dies && !fails {
		return response, err
	}
	response.Body.Close()
	if dies {
		w.kill("after " + describe(request))
	} else {
		w.tell("    the reply to %s is lost", describe(request))
		w.counts[fault]++
	}
	return nil, io.ErrUnexpectedEOF
}

func (w *world) perMille(odds int) bool { return w.random.IntN(1000) < odds }

func describe(request *http.Request) string { return request.Method + " " + request.URL.Path }

// refuse has GitHub turn the next call down.
func (w *world) refuse(request *http.Request) {
	const wait = 20 * time.Second
	f := oneOf(w,
		githubtest.Fault{Status: http.StatusInternalServerError},
		githubtest.Fault{Status: http.StatusBadGateway},
		githubtest.Fault{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {strconv.Itoa(int(wait.Seconds()))}}},
		githubtest.Fault{Status: http.StatusForbidden, Message: "API rate limit exceeded.", Header: http.Header{
			"X-Ratelimit-Limit": {"5000"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {strconv.FormatInt(time.Now().Add(wait).Unix(), 10)},
		}},
	)
	f.Times = 1
	w.hub.Fail(f)
	w.tell("    GitHub answers %s with %d", describe(request), f.Status)
	w.counts[fault]++
}

// forward lets GitHub answer a call, and shows the oracle each write that takes effect.
func (w *world) forward(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return w.hub.RoundTrip(request)
	}
	var body bytes.Buffer
	if request.Body != nil {
		defer request.Body.Close()
		request = request.Clone(request.Context())
		request.Body = io.NopCloser(io.TeeReader(request.Body, &body))
	}
	response, err := w.hub.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices {
		w.considerClearing()
		w.received(request.URL.Path, body.Bytes())
	}
	return response, err
}
