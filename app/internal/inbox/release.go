package inbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A shownHold is what a passkey is asked to approve: a hold, as its page showed it.
type shownHold struct {
	Repo    gate.Repo
	Subject gate.Subject
	Head    string
	Shown   gate.Shown
}

var (
	errOthersPasskey = refusal{http.StatusForbidden, "This passkey is not yours: it is someone else's, or was never enrolled."}
	errUnconfirmed   = refusal{http.StatusForbidden, "This passkey does not count yet: the operator has not confirmed its fingerprint."}
	errRemoved       = refusal{http.StatusForbidden, "This passkey has been removed."}
	errCopied        = refusal{http.StatusForbidden, "This passkey's count of signatures has gone back, so it may have been copied. Tell the operator."}
)

func (v *visit) challengeToRelease() error {
	repo, err := v.permitFor(v.number("repo"))
	if err != nil {
		return err
	}
	hold, isWaiting, err := v.find(repo, gate.Subject(v.field("subject")), v.field("head"))
	switch {
	case err != nil:
		return err
	case !isWaiting || hold.Details == nil:
		return refusal{http.StatusConflict, "This does not wait for an approval now. Reload the page."}
	case hold.About.Digest != v.field("digest") || hold.About.Target != v.field("target"):
		return refusal{http.StatusConflict, "The held changes, or their target, differ from those on this page. Reload it, and read them."}
	case len(needingPasskey(hold.About.Lacking())) == 0:
		return refusal{http.StatusConflict, "The policy takes no passkey for this."}
	}
	mark, err := v.store.LastAct(v.ctx, repo.ID)
	if err != nil {
		return err
	}
	// Unconfirmed ones are offered too, so that their owners hear why they do not count.
	ring, err := v.ownPasskeys(store.Enrolled, store.Confirmed)
	if err != nil || len(ring.credentials) == 0 {
		return cmp.Or[error](err, refusal{http.StatusForbidden, "You have no passkey, or it has been removed. Enrol one under Passkeys."})
	}
	options, ceremony, err := v.party.BeginLogin(ring, webauthn.WithUserVerification(protocol.VerificationRequired))
	if err != nil {
		return err
	}
	ceremony.AllowedCredentialIDs = nil // what counts is a passkey's state when its answer comes
	shown := gate.Shown{State: gate.Held, Target: hold.About.Target, Digest: hold.About.Digest, Mark: min(v.number("mark"), mark)}
	return challenge(v, options.Response, purpose{*ceremony, &shownHold{repo.Repo, hold.Subject, hold.Head, shown}})
}

// release hands a good signature to the gate, and audits any other.
func (v *visit) release() error {
	answer, err := protocol.ParseCredentialRequestResponseBytes([]byte(v.field("answer")))
	if err != nil {
		return errUnreadable
	}
	given, err := v.spend(answer.Response.CollectedClientData)
	if err == nil && given.Release == nil {
		err = errOtherPurpose
	}
	ref := hashOf(given.Ceremony.Challenge)
	if err == nil {
		err = v.accept(ref, given, answer)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return cmp.Or(v.auditRefusal(cmp.Or(given.Release, &shownHold{}), refused), err)
	} else if err != nil {
		return err
	}
	r := given.Release
	v.awaitOutcome(r, ref)
	return v.redirect(page.HoldPath(r.Repo.ID, r.Head, string(r.Subject)) + "&signed=" + ref)
}

func (v *visit) accept(ref string, given purpose, answer *protocol.ParsedCredentialAssertionData) error {
	passkey, found, err := v.reader.Passkey(v.ctx, hashOf(answer.RawID))
	switch {
	case err != nil:
		return err
	case !found || passkey.Owner.ID != v.session.Person.ID:
		return errOthersPasskey
	case passkey.State == store.Removed:
		return errRemoved
	case passkey.State != store.Confirmed:
		return errUnconfirmed
	}
	ring, err := v.keyringOf(passkey)
	if err != nil {
		return err
	}
	credential, err := v.party.ValidateLogin(ring, given.Ceremony, answer)
	if err != nil {
		return unverified(err)
	} else if credential.Authenticator.CloneWarning {
		return errCopied
	}
	stored, err := json.Marshal(credential)
	if err != nil {
		return err
	}
	r := given.Release
	act := gate.PasskeyAct(ref, v.session.Person, r.Shown)
	act.Note = "passkey " + passkey.Fingerprint
	job := store.Job{Repo: r.Repo, Subject: r.Subject, Head: r.Head, Received: time.Now()}
	if err = v.store.AcceptSigned(v.ctx, store.Delivery{Job: job, Act: &act}, passkey, string(stored)); errors.Is(err, store.ErrPasskeyChanged) {
		return refusal{http.StatusConflict, "This passkey has been used or removed meanwhile."}
	}
	return err
}

func (v *visit) auditRefusal(r *shownHold, refused refusal) error {
	act := gate.PasskeyAct("", v.session.Person, r.Shown)
	act.Outcome, act.Reason, act.Target, act.Digest = gate.Refused, refused.cause, r.Shown.Target, r.Shown.Digest
	return v.store.Audit(v.ctx, store.ActEntry(gate.Crossing{Repo: r.Repo, Subject: r.Subject, Head: r.Head}, act))
}

// ownAct returns the visitor's approval with a Ref, or nil.
func (v *visit) ownAct(repo int64, subject gate.Subject, ref string) (*gate.Act, error) {
	if ref == "" {
		return nil, nil
	}
	acts, err := v.store.History(v.ctx, repo, subject)
	if i := slices.IndexFunc(acts, func(a gate.Act) bool { return a.Ref == ref && a.Actor.Is(v.session.Person) }); i >= 0 {
		return &acts[i], nil
	}
	return nil, err
}

// awaitOutcome gives the gate a few seconds, so that the next page can say what came of an act. That page also tells of one that is not settled.
func (v *visit) awaitOutcome(r *shownHold, ref string) {
	const patience, interval = 8 * time.Second, 100 * time.Millisecond
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(interval) {
		act, actErr := v.ownAct(r.Repo.ID, r.Subject, ref)
		hold, isWaiting, findErr := v.find(permit{Repo: r.Repo}, r.Subject, r.Head)
		if actErr != nil || findErr != nil || act == nil || act.Outcome == gate.Refused {
			return
		}
		if act.Outcome == gate.Accepted && (!isWaiting || v.isCountedIn(hold.About)) {
			return
		}
	}
}

// isCountedIn reports whether a hold has the visitor's approval.
func (v *visit) isCountedIn(hold *store.HoldDetails) bool {
	return slices.ContainsFunc(hold.Needs, func(need store.HoldNeed) bool { return slices.ContainsFunc(need.Given, v.is) })
}
