package gate

import (
	"fmt"

	"github.com/holdgate/holdgate/detectors/policy"
)

// PasskeyAct returns the approval that a verified passkey gives. id is unique to its challenge, and shown is what that was bound to.
func PasskeyAct(id string, by Person, shown Shown) Act {
	return Act{Verb: Approve, Method: policy.MethodPasskey, Ref: id, Actor: by, Base: shown.Target, Claim: fmt.Sprint(shown.Mark, " ", shown.Digest)}
}

// SignedFor returns what the challenge of a PasskeyAct was bound to.
func (a Act) SignedFor() Shown {
	shown := Shown{State: Held, Target: a.Base}
	_, _ = fmt.Sscan(a.Claim, &shown.Mark, &shown.Digest) // a deploy's digest may be empty
	return shown
}

// strength ranks the methods by what an agent would need to use one. A token is enough for those that are absent.
var strength = map[policy.Method]int{policy.MethodButton: 1, policy.MethodPasskey: 2}

// isInPerson reports whether a method is beyond a token. Such an approval is of exactly what was Shown, and counts as given when that was.
func isInPerson(method policy.Method) bool { return strength[method] > 0 }
