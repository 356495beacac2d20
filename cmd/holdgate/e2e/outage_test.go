package e2e_test

import (
	"net/http"
	"net/url"
	"testing"
)

func TestDatabaseOutageIsAnsweredAndOutlived(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(*proxy) func(){"refusing": (*proxy).refuse, "hanging": (*proxy).hang}, func(t *testing.T, cut func(*proxy) func()) {
		w := newStoppedWorld(t, postgres)
		location, err := url.Parse(w.location)
		check(t, err)
		link := newProxy(t, location.Host)
		location.Host = link.address
		w.env = append(w.env, "HOLDGATE_DATABASE="+location.String())
		w.launch()

		late := w.opening("late", held, true)
		acknowledged := w.busyHour()
		for _, e := range acknowledged {
			w.send(deliveries{e.delivery})
		}
		restore := cut(link) // with jobs under way

		answered := make(chan int, 1)
		go func() {
			status, _ := w.offer(late.delivery)
			answered <- status
		}()
		if status, _ := get(t, w.url+"/readyz"); status != http.StatusServiceUnavailable {
			t.Errorf("GET /readyz = %d, want 503", status)
		}
		if status := <-answered; status < http.StatusInternalServerError {
			t.Errorf("a delivery was answered with %d, want 5xx", status)
		}
		if status, _ := get(t, w.url+"/healthz"); status != http.StatusOK {
			t.Errorf("GET /healthz = %d, want 200", status)
		}

		restore()
		eventually(t, "the server to be ready", func() bool {
			status, _ := get(t, w.url+"/readyz")
			return status == http.StatusOK
		})
		w.send(deliveries{late.delivery})
		w.wantEffects(append(acknowledged, late))
	})
}
