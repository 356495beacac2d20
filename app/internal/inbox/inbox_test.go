package inbox

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/app/internal/store/storetest"
	"github.com/holdgate/holdgate/fixtures/browsertest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A busySite serves a database from storetest, to someone who can write to all its repositories and is in every team.
type busySite struct {
	t     testing.TB
	url   string
	pages *Pages
	// calls counts those to GitHub.
	calls atomic.Int64
}

const secretOfSession = "of-the-test"

func newBusySite(t testing.TB, location string, latency time.Duration) *busySite {
	t.Helper()
	s, silent := &busySite{t: t}, slog.New(slog.DiscardHandler)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		time.Sleep(latency)
		_, id, _ := strings.Cut(path.Base(r.URL.Path), "repo-")
		fmt.Fprintf(w, `{"id": %s, "permission": "write", "state": "active", "token": "t", "expires_at": "2100-01-01T00:00:00Z"}`, cmp.Or(id, "0"))
	}))
	t.Cleanup(hub.Close)
	api, err := github.NewApp(hub.URL, githubtest.AppID, githubtest.PrivateKey())
	check(t, err)
	db, err := store.Open(t.Context(), location, silent, time.Now)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	check(t, db.StartSession(t.Context(), store.Session{ID: hashOf(secretOfSession), Person: gate.Person{ID: 1, Login: "maintainer"}, Ends: time.Now().Add(time.Hour)}))
	s.pages, err = New(Options{URL: "http://localhost", GitHub: api, Store: db, Log: silent})
	check(t, err)
	mux := http.NewServeMux()
	s.pages.Route(mux)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.AddCookie(&http.Cookie{Name: sessionCookie, Value: secretOfSession})
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *busySite) get(address string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+address, nil)
	check(s.t, err)
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if check(s.t, err); response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: got %d:\n%s", address, response.StatusCode, page)
	}
	return string(page)
}

var (
	nextLink  = regexp.MustCompile(`href="([^"]*)" rel="next"`)
	holdLinks = regexp.MustCompile(`class="title" href="([^"]*)"`)
)

func TestPagesLeaveNoHoldOut(t *testing.T) {
	t.Parallel()
	s, seen, pages := newBusySite(t, storetest.NewBusyFile(t), 0), map[string]bool{}, 0
	for next := []string{"", "?mine=on"}; next != nil; pages++ {
		page := s.get("/inbox" + html.UnescapeString(next[1]))
		for _, link := range holdLinks.FindAllStringSubmatch(page, -1) {
			seen[link[1]] = true
		}
		next = nextLink.FindStringSubmatch(page)
	}
	if len(seen) != 1000 || pages != 1000/perPage {
		t.Errorf("%d pages list %d holds, want all 1,000", pages, len(seen))
	}
	if got, want := s.calls.Load(), int64(2*200+2); got > want+lookUpsAtOnce {
		t.Errorf("they cost %d calls, want about %d: two for each repository, one for the team and one for a token", got, want)
	}
}

func TestAThousandHoldsInABrowser(t *testing.T) {
	t.Parallel()
	b, s := browsertest.Start(t), newBusySite(t, storetest.NewBusyFile(t), 0)
	for name, address := range map[string]string{"inbox": "/inbox", "history": "/inbox/history"} {
		b.Load(http.StatusOK, chromedp.Navigate(s.url+address))
		b.Look(name + "-thousand")
	}
}

func TestAccessIsAskedAgainAfterAMinuteAndAfterAnError(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m, asked := newMemo[string, int](), 0
		for i, step := range []struct {
			wait time.Duration
			err  error
			want int
		}{{0, io.EOF, 1}, {0, nil, 2}, {accessLife - time.Second, nil, 2}, {time.Second, nil, 3}} {
			time.Sleep(step.wait)
			if got, _ := m.get("", func() (int, error) { asked++; return asked, step.err }); got != step.want {
				t.Errorf("step %d has answer %d, want %d", i, got, step.want)
			}
		}
	})
}

func TestCookiesOnHTTPSAreTheHostsAlone(t *testing.T) {
	t.Parallel()
	pages, reply := &Pages{address: &url.URL{Scheme: "https", Host: "holdgate.example.invalid"}}, httptest.NewRecorder()
	(&visit{Pages: pages, w: reply}).setCookie(sessionCookie, "x", sessionLife)
	if got, want := reply.Header().Get("Set-Cookie"), "__Host-holdgate-session=x; Path=/; Max-Age=43200; HttpOnly; Secure; SameSite=Lax"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChartsCountAHoldInTheWeekItBegan(t *testing.T) {
	t.Parallel()
	thursday := time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC)
	first, monday := firstWeek(thursday), time.Date(2026, time.December, 28, 0, 0, 0, 0, time.UTC)
	charts := chartsOf([]store.Episode{
		{Held: first}, {Held: monday.Add(-time.Second), Released: thursday}, {Held: monday, Released: monday.Add(40 * time.Second)}, {Held: thursday},
	}, first)
	for i, want := range []string{"1,,,,,,,,,,1,2", ",,,,,,,,,,3d,40s"} {
		var labels []string
		for _, b := range charts[i].Bars {
			labels = append(labels, b.Label)
		}
		if got := strings.Join(labels, ","); got != want || charts[i].Bars[weeks-1].Week != monday {
			t.Errorf("%s has %s until %s, want %s", charts[i].Title, got, charts[i].Bars[weeks-1].Week, want)
		}
	}
}

// BenchmarkPages has 200 repositories, 1,000 holds and a million entries. GitHub takes 100 ms a call.
func BenchmarkPages(b *testing.B) {
	storetest.EachYear(b, func(b *testing.B, location string) {
		s := newBusySite(b, location, 100*time.Millisecond)
		hold := html.UnescapeString(holdLinks.FindStringSubmatch(s.get("/inbox?mine=on"))[1])
		for _, page := range []struct {
			name, address string
			isCold        bool
		}{
			{"inbox", "/inbox", false}, {"mine", "/inbox?mine=on&severity=high", false}, {"hold", hold, false},
			{"history", "/inbox/history", false}, {"history-filtered", "/inbox/history?gain=secret&action=approve", false},
			{"inbox-cold", "/inbox", true}, {"hold-cold", hold, true},
		} {
			b.Run(page.name, func(b *testing.B) {
				s.get(page.address)
				earlier := s.calls.Load()
				for b.Loop() {
					if page.isCold {
						s.pages.access.levels.answers.Purge()
					}
					s.get(page.address)
				}
				b.ReportMetric(float64(s.calls.Load()-earlier)/float64(b.N), "calls/op")
			})
		}
	})
}
