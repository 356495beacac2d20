// Package webhook receives GitHub's webhooks: it verifies the signature, decodes the payload and
// hands it over. It knows nothing of what is done with an event.
package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
)

// maxBody is the size of the largest payload that GitHub sends.
const maxBody = 25 << 20

// cheapBody is the most that is hashed several times over, to guess why its signature is wrong.
const cheapBody = 256 << 10

// ErrBusy is what Accept returns, wrapped, when it cannot keep up.
var ErrBusy = errors.New("the server is too busy to store the delivery")

// A Handler answers GitHub's deliveries:
//
//	202  Accept returned nil
//	204  the event is of a kind that is not decoded, and Accept was not called
//	400  the body is not a payload of the event that the header names
//	401  the signature is missing or wrong
//	405  the method is not POST
//	408  the body did not arrive whole
//	413  the body is over 25 MB
//	500  Accept returned an error
//	503  Accept returned ErrBusy
type Handler struct {
	// Secret is the webhook's secret. If it is empty, every delivery is refused.
	Secret string
	// Accept must have stored the delivery durably by the time it returns nil, since GitHub never
	// sends one again by itself. It is called concurrently, and may see a delivery twice.
	Accept func(context.Context, Delivery) error
	// Log is told why a delivery was refused. Nil means slog.Default.
	Log *slog.Logger
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, err := h.receive(w, r)
	if err == nil {
		w.WriteHeader(status)
		return
	}
	// GitHub shows the reply to the App's owner. The cause of our own failure is for the log alone.
	reply, level := err.Error(), slog.LevelWarn
	if status >= http.StatusInternalServerError {
		reply, level = "the delivery was not stored; see the server's log", slog.LevelError
	}
	log := h.Log
	if log == nil {
		log = slog.Default()
	}
	log.Log(r.Context(), level, "delivery refused", "status", status, "error", err,
		"delivery", fmt.Sprintf("%.64s", r.Header.Get("X-GitHub-Delivery")))
	http.Error(w, reply, status)
}

func (h Handler) receive(w http.ResponseWriter, r *http.Request) (status int, err error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed, errors.New("webhooks are sent with POST")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return http.StatusRequestEntityTooLarge, fmt.Errorf("the body is over %d MB", maxBody>>20)
	}
	if err != nil {
		return http.StatusRequestTimeout, fmt.Errorf("read the body: %w", err)
	}
	if err := verify(h.Secret, r.Header.Get("X-Hub-Signature-256"), body); err != nil {
		return http.StatusUnauthorized, err
	}

	name := r.Header.Get("X-GitHub-Event")
	if name == "" {
		return http.StatusBadRequest, errors.New("no X-GitHub-Event header")
	}
	event, err := decode(name, body)
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("decode %.64q event: %w", name, err)
	}
	if event == nil {
		return http.StatusNoContent, nil
	}

	hash := sha256.Sum256(body)
	delivery := Delivery{Name: name, ID: r.Header.Get("X-GitHub-Delivery"), BodyHash: hex.EncodeToString(hash[:]), Event: *event}
	switch err := h.Accept(r.Context(), delivery); {
	case errors.Is(err, ErrBusy):
		return http.StatusServiceUnavailable, err
	case err != nil:
		return http.StatusInternalServerError, err
	}
	return http.StatusAccepted, nil
}

func verify(secret, signature string, body []byte) error {
	if secret == "" {
		return errors.New("the server has no webhook secret, so it accepts no delivery")
	}
	if signature == "" {
		return errors.New("no X-Hub-Signature-256 header: set a webhook secret in the App's settings")
	}
	signedWith := func(secret string) bool {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		return hmac.Equal([]byte(signature), []byte("sha256="+hex.EncodeToString(mac.Sum(nil))))
	}
	// Only a sender who knows the secret can learn more than that its signature is wrong.
	switch bare := strings.TrimSpace(secret); {
	case signedWith(secret):
		return nil
	case bare != secret && signedWith(bare):
		return errors.New("wrong signature: the server's webhook secret has white space round it, and the App's has none; remove it from the server's")
	case len(body) <= cheapBody && slices.ContainsFunc([]string{bare + " ", " " + bare, bare + "\t", bare + "\n", bare + "\r\n"}, signedWith):
		return errors.New("wrong signature: the App's webhook secret differs from the server's only by white space round it; enter it again in the App's settings")
	}
	return errors.New("wrong signature: the App's webhook secret and the server's differ, or a proxy changed the body")
}
