package model

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// Weather is how much goes wrong in a history.
type weather struct {
	// Percentages: of deliveries that are late, repeated, failed or lost without trace, and of acts that do not wait for the server.
	late, repeated, failed, vanished, haste int
	// For each thousand API calls.
	faults, interruptions, crashes int
}

// climates include mild ones, in which the oracle can insist on more.
var climates = []weather{
	{},
	{late: 35, repeated: 15, haste: 50},
	{late: 5, failed: 15, vanished: 20},
	{haste: 20, faults: 30, crashes: 8},
	{haste: 30, interruptions: 40},
	{late: 15, repeated: 8, failed: 8, vanished: 8, haste: 35, faults: 15, interruptions: 15, crashes: 4},
}

// A network carries deliveries to the server, in its own good time.
type network struct {
	weather  weather
	inFlight githubtest.Deliveries
	// tidings has, by GUID, each delivery that has been sent, with what it makes known, if anything.
	tidings map[string]*news
	// lost is true once something has happened that only healing makes up for.
	lost bool
}

// send has the deliveries of one event make some news known.
func (w *world) send(deliveries githubtest.Deliveries, event string, n *news) {
	for _, d := range deliveries {
		if _, again := w.tidings[d.GUID]; again {
			w.counts[redelivery]++
		} else if w.tidings[d.GUID] = nil; d.Event == event {
			w.tidings[d.GUID] = n
		}
		switch {
		case w.chance(w.weather.failed):
			w.tell("  %s fails, as GitHub's log shows", w.name(d))
			w.hub.LogFailure(oneOf(w, http.StatusBadGateway, githubtest.TimedOut), githubtest.Deliveries{d})
			w.lost = true
		case w.chance(w.weather.vanished):
			w.tell("  %s is lost without trace", w.name(d))
			w.lost = true
		default:
			w.inFlight = append(w.inFlight, d)
		}
	}
}

func (w *world) name(d githubtest.Delivery) string {
	if n := w.tidings[d.GUID]; n != nil {
		return fmt.Sprintf("%s of line %d", d.Event, n.made)
	}
	return "a " + d.Event
}

// deliverSome delivers, in any order, all that is not late.
func (w *world) deliverSome() {
	w.send(w.hub.TakeEvents(), "", nil)
	due := w.inFlight
	w.inFlight = nil
	w.random.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
	for _, d := range due {
		late := w.chance(w.weather.late)
		if !late {
			w.deliver(d)
		}
		if late || w.chance(w.weather.repeated) {
			w.inFlight = append(w.inFlight, d)
		}
	}
}

func (w *world) deliver(d githubtest.Delivery) {
	if w.life.Err() != nil {
		w.inFlight = append(w.inFlight, d)
		return
	}
	reply := httptest.NewRecorder()
	if w.handler.ServeHTTP(reply, d.Request(w.ctx, "/webhook")); reply.Code >= http.StatusMultipleChoices {
		w.violate("the server answers %s with %d: %s", w.name(d), reply.Code, reply.Body)
	}
	w.tell("  the server hears %s", w.name(d))
	if n := w.tidings[d.GUID]; n != nil {
		n.heard = min(n.heard, w.now())
	}
}
