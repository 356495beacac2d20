package inbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

const challengeLife = 5 * time.Minute

// A purpose is what a challenge is for. Its JSON is stored for as long as the challenge is.
type purpose struct {
	Ceremony webauthn.SessionData
	// Release is nil for an enrolment.
	Release *shownHold
}

var (
	errUnreadable     = refusal{http.StatusBadRequest, "What the browser sent is not a passkey's answer."}
	errChallengeSpent = refusal{http.StatusForbidden, "This challenge has been used already, or is not one that this server gave."}
	errChallengeTaken = refusal{http.StatusForbidden, "This challenge was given to another session."}
	errChallengeStale = refusal{http.StatusForbidden, "This challenge has expired: it lasts five minutes."}
	errOtherPurpose   = refusal{http.StatusForbidden, "This challenge was given for something else."}
)

// challenge stores what a challenge is for, and gives the page's script its options.
func challenge[Options any](v *visit, options Options, p purpose) error {
	stored, err := json.Marshal(p)
	if err != nil {
		return err
	}
	err = v.store.AddChallenge(v.ctx, store.Challenge{ID: hashOf(p.Ceremony.Challenge), Session: v.session.ID, Purpose: string(stored), Ends: time.Now().Add(challengeLife)})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(v.w).Encode(options)
}

// spend uses up the challenge that a passkey has answered, whatever comes of that. It returns the purpose with a refusal too, if that is known.
func (v *visit) spend(answer protocol.CollectedClientData) (p purpose, err error) {
	given, found, err := v.store.TakeChallenge(v.ctx, hashOf(answer.Challenge))
	if err != nil || !found {
		return p, cmp.Or[error](err, errChallengeSpent)
	}
	switch err := json.Unmarshal([]byte(given.Purpose), &p); {
	case err != nil:
		return p, err
	case given.Session != v.session.ID:
		return p, errChallengeTaken
	case time.Now().After(given.Ends):
		return p, errChallengeStale
	case !protocol.IsOriginInHaystack(answer.Origin, v.party.Config.RPOrigins):
		return p, refusal{http.StatusForbidden, "The passkey was used at another origin than " + v.origin() + "."}
	}
	return p, nil
}

// unverified words the library's objection to an answer.
func unverified(err error) error {
	cause := err.Error()
	if objection, ok := errors.AsType[*protocol.Error](err); ok {
		cause = cmp.Or(objection.DevInfo, objection.Details)
	}
	return refusal{http.StatusForbidden, fmt.Sprintf("The passkey's answer cannot be verified: %.200s.", detectors.Printable(cause))}
}
