package inbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

const (
	mostPasskeys = 10
	longestLabel = 60
	// enrolledCookie names the passkey that a browser has enrolled. In an address, an agent could name its own and send the link.
	enrolledCookie = "holdgate-enrolled"
)

// A keyring is a person with some of their passkeys. It is a webauthn.User.
type keyring struct {
	owner       gate.Person
	credentials []webauthn.Credential
}

func (k keyring) WebAuthnID() []byte                         { return strconv.AppendInt(nil, k.owner.ID, 10) }
func (k keyring) WebAuthnName() string                       { return k.owner.Login }
func (k keyring) WebAuthnDisplayName() string                { return k.owner.Login }
func (k keyring) WebAuthnCredentials() []webauthn.Credential { return k.credentials }

// ownPasskeys returns the visitor's that are in one of some states.
func (v *visit) ownPasskeys(states ...store.PasskeyState) (keyring, error) {
	passkeys, err := v.reader.Passkeys(v.ctx, v.session.Person.ID)
	if err != nil {
		return keyring{}, err
	}
	return v.keyringOf(slices.DeleteFunc(passkeys, func(p store.Passkey) bool { return !slices.Contains(states, p.State) })...)
}

func (v *visit) keyringOf(passkeys ...store.Passkey) (keyring, error) {
	ring := keyring{v.session.Person, make([]webauthn.Credential, len(passkeys))}
	for i, passkey := range passkeys {
		if err := json.Unmarshal([]byte(passkey.Credential), &ring.credentials[i]); err != nil {
			return ring, fmt.Errorf("read passkey %s: %w", passkey.Fingerprint, err)
		}
	}
	return ring, nil
}

// fingerprintOf has 80 bits, so that nobody can make a passkey to match one that they have seen.
func fingerprintOf(ring keyring, credential *webauthn.Credential) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%d %x %x", ring.owner.ID, credential.ID, credential.PublicKey))
	letters := base32.StdEncoding.EncodeToString(hash[:10])
	return letters[:4] + "-" + letters[4:8] + "-" + letters[8:12] + "-" + letters[12:]
}

type passkeysPage struct {
	frame
	Passkeys []store.Passkey
	// New is the one that this browser has just enrolled, or nil.
	New *store.Passkey
}

func (v *visit) showPasskeys() error {
	all, err := v.reader.Passkeys(v.ctx, v.session.Person.ID)
	if err != nil {
		return err
	}
	p := passkeysPage{frame: v.frame("Passkeys", "passkeys"), Passkeys: all}
	if i := slices.IndexFunc(all, func(key store.Passkey) bool {
		return key.Fingerprint == v.cookie(enrolledCookie) && key.State == store.Enrolled
	}); i >= 0 {
		p.New = &all[i]
	}
	return show(v, "passkeys", p)
}

// ringWithRoom returns the visitor's passkeys, unless they may have no more.
func (v *visit) ringWithRoom() (keyring, error) {
	ring, err := v.ownPasskeys(store.Enrolled, store.Confirmed)
	if err == nil && len(ring.credentials) >= mostPasskeys {
		err = refusal{http.StatusConflict, "You have ten passkeys, which is the most. Remove one first."}
	}
	return ring, err
}

func (v *visit) challengeToEnrol() error {
	ring, err := v.ringWithRoom()
	if err != nil {
		return err
	}
	options, ceremony, err := v.party.BeginRegistration(ring, webauthn.WithExclusions(webauthn.Credentials(ring.credentials).CredentialDescriptors()))
	if err != nil {
		return err
	}
	return challenge(v, options.Response, purpose{Ceremony: *ceremony})
}

func (v *visit) enrol() error {
	answer, err := protocol.ParseCredentialCreationResponseBytes([]byte(v.field("answer")))
	if err != nil {
		return errUnreadable
	}
	given, err := v.spend(answer.Response.CollectedClientData)
	if err != nil || given.Release != nil {
		return cmp.Or[error](err, errOtherPurpose)
	}
	ring, err := v.ringWithRoom()
	if err != nil {
		return err
	}
	credential, err := v.party.CreateCredential(ring, given.Ceremony, answer)
	if err != nil {
		return unverified(err)
	}
	stored, err := json.Marshal(credential)
	if err != nil {
		return err
	}
	passkey := store.Passkey{
		ID: hashOf(credential.ID), Fingerprint: fingerprintOf(ring, credential), Owner: ring.owner,
		Label: fmt.Sprintf("%.*s", longestLabel, detectors.Printable(v.field("label"))), Credential: string(stored),
	}
	if err := v.store.Enrol(v.ctx, passkey); errors.Is(err, store.ErrPasskeyKnown) {
		return refusal{http.StatusConflict, "This passkey is enrolled already, or has been removed."}
	} else if err != nil {
		return err
	}
	v.setCookie(enrolledCookie, passkey.Fingerprint, sessionLife)
	return v.redirect("/inbox/passkeys")
}

// removePasskey needs only a session, since it can release nothing.
func (v *visit) removePasskey() error {
	all, err := v.reader.Passkeys(v.ctx, v.session.Person.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(key store.Passkey) bool { return key.Fingerprint == v.field("fingerprint") })
	if i < 0 {
		return refusal{http.StatusNotFound, "You have no passkey with that fingerprint."}
	}
	if all[i].State != store.Removed {
		if err := v.store.MovePasskey(v.ctx, all[i], store.Removed, "its owner"); err != nil {
			return err
		}
	}
	return v.redirect("/inbox/passkeys")
}
