package e2e_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// A server is "holdgate serve". It can be killed and started again, and can share its database with replicas.
type server struct {
	*database
	dir       string
	githubURL string
	secret    string
	// env has further variables for the next start, which override the usual ones.
	env []string

	cmd    *exec.Cmd
	exited chan struct{}
	url    string
}

var (
	listeningLine = regexp.MustCompile(`msg=listening address=(\S+)\s`)
	// client keeps a connection for each of many senders.
	client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
)

func newServer(db *database, githubURL, secret string) *server {
	t := db.t
	t.Helper()
	check(t, listSources())
	s := &server{database: db, dir: t.TempDir(), githubURL: githubURL, secret: secret}
	check(t, os.WriteFile(s.file("app.pem"), githubtest.PrivateKey(), 0o600))
	check(t, os.WriteFile(s.file("log"), nil, 0o600))
	t.Cleanup(func() {
		if t.Failed() {
			const shown = 32 << 10
			log := s.log()
			t.Logf("the log of %s ends:\n%s", s.url, log[max(0, len(log)-shown):])
		}
	})
	return s
}

// replica starts another server on the same database.
func (s *server) replica() *server {
	s.t.Helper()
	other := newServer(s.database, s.githubURL, s.secret)
	other.start()
	return other
}

func (s *server) file(name string) string { return filepath.Join(s.dir, name) }

func (s *server) log() string {
	text, err := os.ReadFile(s.file("log"))
	check(s.t, err)
	return string(text)
}

func (s *server) start() {
	s.t.Helper()
	if !s.tryStart() {
		s.t.Fatal("the server exited instead of listening")
	}
}

// tryStart returns once the server is listening or has exited, and reports which.
func (s *server) tryStart() (listening bool) {
	s.t.Helper()
	log, err := os.OpenFile(s.file("log"), os.O_APPEND|os.O_WRONLY, 0)
	check(s.t, err)
	earlier := len(s.log())

	cmd := exec.CommandContext(s.t.Context(), binary, "serve")
	cmd.Dir, cmd.Stderr = s.dir, log
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HOLDGATE_") }),
		"HOLDGATE_APP_ID="+strconv.Itoa(githubtest.AppID),
		"HOLDGATE_PRIVATE_KEY_FILE="+s.file("app.pem"),
		"HOLDGATE_WEBHOOK_SECRET="+s.secret,
		"HOLDGATE_GITHUB_URL="+s.githubURL,
		"HOLDGATE_LISTEN=127.0.0.1:0",
		"HOLDGATE_DATABASE="+s.location,
	)
	cmd.Env = append(cmd.Env, s.env...)
	check(s.t, cmd.Start())
	check(s.t, log.Close())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends by being killed, unless stop looks at its status
		close(exited)
	}()
	s.cmd, s.exited = cmd, exited
	s.t.Cleanup(func() { <-exited })

	eventually(s.t, "the server to log its address", func() bool {
		ownLog := s.log()[earlier:]
		if match := listeningLine.FindStringSubmatch(ownLog); match != nil {
			s.url, listening = "http://"+match[1], true
		}
		return s.hasExited() || listening && strings.Contains(ownLog, "app_id=") // it has checked its credentials
	})
	return listening
}

func (s *server) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// kill gives the server no chance to save anything.
func (s *server) kill() {
	s.t.Helper()
	check(s.t, s.cmd.Process.Kill())
	<-s.exited
}

// stop asks the server to end, as a service manager does, and wants it to exit with 0.
func (s *server) stop() {
	s.t.Helper()
	check(s.t, s.cmd.Process.Signal(syscall.SIGTERM))
	eventually(s.t, "the server to stop", s.hasExited)
	if !s.cmd.ProcessState.Success() {
		s.t.Errorf("after SIGTERM: %s, want exit status 0", s.cmd.ProcessState)
	}
}

func exchange(request *http.Request) (status int, body string, err error) {
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}

func get(t testing.TB, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	status, body, err = exchange(request)
	check(t, err)
	return status, body
}

// offer posts a delivery from any goroutine. The status is 0 if the server gave no answer.
func (s *server) offer(d githubtest.Delivery) (status int, err error) {
	status, _, err = exchange(d.Request(s.t.Context(), s.url+"/webhook"))
	return status, err
}

func acknowledges(status int) bool { return status/100 == 2 }

func (s *server) post(d githubtest.Delivery) (status int) {
	s.t.Helper()
	status, err := s.offer(d)
	check(s.t, err)
	return status
}

// send posts deliveries, each of which must be acknowledged, and does not wait for their effect.
func (s *server) send(batches ...githubtest.Deliveries) {
	s.t.Helper()
	for _, d := range slices.Concat(batches...) {
		if status := s.post(d); !acknowledges(status) {
			s.t.Fatalf("a %s delivery was answered with %d", d.Event, status)
		}
	}
}

// deliver sends each batch and waits for its effect before the next.
func (s *server) deliver(batches ...githubtest.Deliveries) {
	s.t.Helper()
	for _, batch := range batches {
		if len(batch) == 0 {
			s.t.Fatal("nothing to deliver: does app.yml subscribe to the event?")
		}
		s.send(batch)
		s.drain()
	}
}
