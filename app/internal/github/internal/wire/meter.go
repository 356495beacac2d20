package wire

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// callsAtOnce leaves room for six replicas under GitHub's limit of 100.
	callsAtOnce = 16
	// keptShare is the part of a quota, one in so many, that is kept for calls within an allowance.
	keptShare = 3

	shortestWait   = time.Second
	longestWait    = time.Hour // GitHub's window
	firstBackoff   = time.Minute
	longestBackoff = 16 * time.Minute
)

// A Meter is the transport of whatever GitHub limits as one: an installation, the App itself or a user.
// It obeys GitHub's rate limits: https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api
type Meter struct {
	host  *Host
	slots chan struct{}

	mu      sync.Mutex
	quota   quota
	until   time.Time // no request leaves before
	backoff time.Duration
}

// A quota is what GitHub last said of the primary limit. The reset is by our clock.
type quota struct {
	limit, remaining int
	reset            time.Time
}

// NewMeter returns a Meter that knows of no limit yet.
func (h *Host) NewMeter() *Meter { return &Meter{host: h, slots: make(chan struct{}, callsAtOnce)} }

// RoundTrip never waits for a rate limit to end: it fails, and LimitedUntil says for how long.
func (m *Meter) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case m.slots <- struct{}{}:
		defer func() { <-m.slots }()
	case <-request.Context().Done():
		return nil, unsent(request, request.Context().Err())
	}
	if err := m.admit(request); err != nil {
		return nil, unsent(request, err)
	}
	response, refusal, err := m.host.exchange(request)
	if err != nil {
		return nil, err
	}
	if left := allowanceFor(request); left != nil && response.StatusCode != http.StatusNotModified {
		left.Add(-1)
	}
	if err := m.observe(response, refusal); err != nil {
		return nil, err
	}
	response.Header.Del("X-Ratelimit-Reset") // or go-github would hold calls back as well, by rules of its own
	return response, nil
}

// allowanceFor returns nil for a request that needs none, which is any write but a redelivery.
func allowanceFor(request *http.Request) *atomic.Int64 {
	if request.Method != http.MethodGet && !strings.HasSuffix(request.URL.Path, "/attempts") {
		return nil
	}
	left, _ := request.Context().Value(allowanceKey{}).(*atomic.Int64)
	return left
}

// admit returns the limit that a request must wait for, if any.
func (m *Meter) admit(request *http.Request) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if now.Before(m.until) {
		return &limitError{until: m.until, everyCall: true}
	}
	scarce := now.Before(m.quota.reset) && m.quota.remaining <= m.quota.limit/keptShare
	if left := allowanceFor(request); scarce && left != nil && left.Load() <= 0 {
		return &limitError{until: m.quota.reset}
	}
	return nil
}

// observe learns from a reply, and returns a limit if the reply is one.
func (m *Meter) observe(response *http.Response, refusal []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	clock := readClock(response.Header, now)
	told, hasQuota := clock.quota(response.Header)
	if hasQuota {
		m.quota = told
	}
	exhausted := hasQuota && told.remaining == 0
	if !isLimit(response, refusal) {
		if exhausted {
			m.waitUntil(told.reset)
		}
		return nil
	}
	switch retry, hasRetry := clock.retryAfter(response.Header); {
	case hasRetry:
		m.waitUntil(retry)
	case exhausted:
		m.waitUntil(told.reset)
	case !now.Before(m.until): // calls that were under way together count once
		if now.Sub(m.until) > m.backoff {
			m.backoff = 0 // it has been calm for as long as we waited
		}
		m.backoff = min(max(2*m.backoff, firstBackoff), longestBackoff)
		m.waitUntil(now.Add(m.backoff))
	}
	return &limitError{until: m.until, everyCall: true}
}

func (m *Meter) waitUntil(end time.Time) {
	if end.After(m.until) {
		m.until = end
	}
}

// Left returns how many calls remain of the quota, if GitHub has said.
func (m *Meter) Left() (calls int, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Now().Before(m.quota.reset) {
		return m.quota.remaining, true
	}
	return m.quota.limit, m.quota.limit > 0
}

// isLimit tells a limit from a missing permission, which GitHub answers with 403 too.
func isLimit(response *http.Response, refusal []byte) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	text := strings.ToLower(string(refusal))
	return response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0" ||
		slices.ContainsFunc([]string{"rate limit", "rate-limit", "abuse detection"}, func(words string) bool { return strings.Contains(text, words) })
}

// A clock turns the times in a reply into ours, which may differ from GitHub's.
type clock struct{ ours, theirs time.Time }

func readClock(header http.Header, now time.Time) clock {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return clock{now, date}
	}
	return clock{now, now}
}

// after bounds a wait, so that no reply makes us spin or stop for good.
func (c clock) after(wait time.Duration) time.Time {
	return c.ours.Add(min(max(wait, shortestWait), longestWait))
}

func (c clock) quota(header http.Header) (quota, bool) {
	remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining"))
	if err != nil || remaining < 0 {
		return quota{}, false
	}
	limit, _ := strconv.Atoi(header.Get("X-Ratelimit-Limit")) // without one, nothing is kept back
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	wait := time.Unix(reset, 0).Sub(c.theirs)
	return quota{limit, remaining, c.after(wait)}, err == nil && wait > -firstBackoff
}

func (c clock) retryAfter(header http.Header) (time.Time, bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		return c.after(time.Duration(min(seconds, uint64(longestWait/time.Second))) * time.Second), true
	}
	date, err := http.ParseTime(value)
	return c.after(date.Sub(c.theirs)), err == nil
}
