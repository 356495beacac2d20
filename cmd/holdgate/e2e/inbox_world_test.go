package e2e_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	bytesOf "encoding/binary"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncbor"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const (
	passkeyOnly = "approval: {methods: [passkey]}\n"
	// inboxPrefix is a path that the proxy adds.
	inboxPrefix = "/gate"
)

// An inboxWorld has its pages on, behind a proxy whose address is known before a server starts.
type inboxWorld struct {
	*world
	// origin is the proxy's, and root is where people reach the server.
	origin, root string
	// upstream is the server that the proxy passes requests to.
	upstream atomic.Pointer[server]
}

func newInboxWorld(t *testing.T, edits ...githubtest.Edit) *inboxWorld {
	t.Helper()
	w := newStoppedInboxWorld(t, defaultEngine(), edits...)
	w.launch()
	return w
}

// newStoppedInboxWorld has an App that was registered by hand, and has since been given its client secret.
func newStoppedInboxWorld(t testing.TB, e engine, edits ...githubtest.Edit) *inboxWorld {
	t.Helper()
	w := &inboxWorld{world: newStoppedWorld(t, e, edits...)}
	w.upstream.Store(w.server)
	proxy := httptest.NewServer(http.StripPrefix(inboxPrefix, &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(w.upstream.Load().url, "http://")})
	}}))
	t.Cleanup(proxy.Close)
	w.origin = strings.Replace(proxy.URL, "127.0.0.1", "localhost", 1)
	w.root, w.githubURL = w.origin+inboxPrefix, w.github.Enterprise()
	w.env = []string{"HOLDGATE_INBOX=" + w.root, "HOLDGATE_CLIENT_SECRET=" + githubtest.ClientSecret}
	return w
}

// operate runs a command on the server's database, as its operator does.
func (w *inboxWorld) operate(args ...string) (output string, err error) {
	command := exec.CommandContext(w.t.Context(), binary, args...)
	command.Env = append(os.Environ(), "HOLDGATE_DATABASE="+w.location, "HOLDGATE_GITHUB_URL="+w.githubURL)
	text, err := command.CombinedOutput()
	return string(text), err
}

func (w *inboxWorld) mustOperate(args ...string) string {
	w.t.Helper()
	output, err := w.operate(args...)
	if err != nil {
		w.t.Fatalf("holdgate %s: %v\n%s", args, err, output)
	}
	return output
}

var holdLink = regexp.MustCompile(`\[[Tt]his hold's page]\((\S+)\)`)

// linkOn returns the address to which a held check links.
func (w *inboxWorld) linkOn(commit, name string) string {
	w.t.Helper()
	text := page(w.wantCheck(commit, name, "action_required"))
	link := holdLink.FindStringSubmatch(text)
	if link == nil {
		w.t.Fatalf("the check does not link to its hold:\n%s", text)
	}
	return link[1]
}

func (w *inboxWorld) linkTo(p *pull) string {
	w.t.Helper()
	return w.linkOn(p.Head(), checkName)
}

// A visitor uses the pages without a browser, and has a passkey made of software.
type visitor struct {
	*inboxWorld
	client *http.Client

	key         *ecdsa.PrivateKey
	keyID       []byte
	signatures  uint32
	fingerprint string
}

func (w *inboxWorld) stranger() *visitor {
	jar, err := cookiejar.New(nil)
	check(w.t, err)
	return &visitor{inboxWorld: w, client: &http.Client{Jar: jar, Timeout: time.Minute}}
}

// ask gets a page or posts a form, follows redirects, and wants a status and some texts. It returns the page, and where it is.
func (v *visitor) ask(address string, form url.Values, status int, texts ...string) (string, *url.URL) {
	v.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = v.root + address
	}
	request, err := http.NewRequestWithContext(v.t.Context(), map[bool]string{true: "GET", false: "POST"}[form == nil], address, strings.NewReader(form.Encode()))
	check(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	check(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if check(v.t, err); response.StatusCode != status {
		v.t.Fatalf("%s: got %d, want %d:\n%s", address, response.StatusCode, status, withoutStyle(string(body)))
	}
	wantText(v.t, html.UnescapeString(withoutStyle(string(body))), texts...)
	return withoutStyle(string(body)), response.Request.URL
}

func withoutStyle(page string) string { return page[strings.LastIndex(page, "</style>")+1:] }

func (v *visitor) read(address string, texts ...string) string {
	v.t.Helper()
	text, _ := v.ask(address, nil, http.StatusOK, texts...)
	return text
}

// atGitHub begins to sign in, and returns the page on which GitHub asks.
func (v *visitor) atGitHub(next string) string {
	v.t.Helper()
	_, address := v.ask("/inbox/signin?next="+url.QueryEscape(next), nil, http.StatusOK)
	return address.String()
}

func (w *inboxWorld) signedIn(who user) *visitor {
	w.t.Helper()
	v := w.stranger()
	v.ask(v.atGitHub(""), url.Values{"login": {who.Login}}, http.StatusOK, "Sign out")
	return v
}

// withPasskey is signedIn for someone whose passkey the operator has confirmed.
func (w *inboxWorld) withPasskey(who user) *visitor {
	w.t.Helper()
	v := w.signedIn(who)
	v.enrol()
	w.mustOperate("passkey", "confirm", v.fingerprint)
	return v
}

// clientData asks for a challenge, and returns what a browser would make of it.
func (v *visitor) clientData(ceremony, address string, form url.Values) []byte {
	v.t.Helper()
	text, _ := v.ask(address, form, http.StatusOK)
	var options struct{ Challenge string }
	check(v.t, json.Unmarshal([]byte(text), &options))
	return fmt.Appendf(nil, `{"type": %q, "challenge": %q, "origin": %q}`, ceremony, options.Challenge, v.origin)
}

// authenticatorData says that the user is present and verified.
func (v *visitor) authenticatorData(flags protocol.AuthenticatorFlags) []byte {
	party := sha256.Sum256([]byte("localhost"))
	v.signatures++
	return bytesOf.BigEndian.AppendUint32(append(party[:], byte(flags|protocol.FlagUserPresent|protocol.FlagUserVerified)), v.signatures)
}

func (v *visitor) answer(response map[string]protocol.URLEncodedBase64) url.Values {
	fields, err := json.Marshal(response)
	check(v.t, err)
	return url.Values{"answer": {fmt.Sprintf(`{"type": "public-key", "id": %[1]q, "rawId": %[1]q, "response": %s}`, base64.RawURLEncoding.EncodeToString(v.keyID), fields)}}
}

// enrolment returns the form that enrols the visitor's key.
func (v *visitor) enrolment() url.Values {
	v.t.Helper()
	point, err := v.key.PublicKey.Bytes()
	check(v.t, err)
	public, err := webauthncbor.Marshal(webauthncose.EC2PublicKeyData{
		PublicKeyData: webauthncose.PublicKeyData{KeyType: int64(webauthncose.EllipticKey), Algorithm: int64(webauthncose.AlgES256)},
		Curve:         int64(webauthncose.P256), XCoord: point[1:33], YCoord: point[33:],
	})
	check(v.t, err)
	model := make([]byte, 16)
	attestation, err := webauthncbor.Marshal(struct {
		Format    string   `cbor:"fmt"`
		Statement struct{} `cbor:"attStmt"`
		Data      []byte   `cbor:"authData"`
	}{Format: "none", Data: slices.Concat(v.authenticatorData(protocol.FlagAttestedCredentialData), model, []byte{0, byte(len(v.keyID))}, v.keyID, public)})
	check(v.t, err)
	return v.answer(map[string]protocol.URLEncodedBase64{
		"clientDataJSON": v.clientData("webauthn.create", "/inbox/passkeys/challenge", url.Values{}), "attestationObject": attestation,
	})
}

func (v *visitor) enrol() {
	v.t.Helper()
	var err error
	v.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(v.t, err)
	v.keyID = []byte(rand.Text())
	text, _ := v.ask("/inbox/passkeys", v.enrolment(), http.StatusOK, "Now tell the operator")
	v.fingerprint = regexp.MustCompile(`passkey confirm ([\w-]+)`).FindStringSubmatch(text)[1]
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="(.*?)">`)

// formOn returns the fields with which a hold's page asks for a challenge.
func (v *visitor) formOn(address string) url.Values {
	v.t.Helper()
	form := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(v.read(address, "Approve with my passkey"), -1) {
		form.Set(field[1], html.UnescapeString(field[2]))
	}
	return form
}

// signature answers the challenge for a form, and does not yet send that.
func (v *visitor) signature(form url.Values) url.Values {
	v.t.Helper()
	return v.signatureOver(v.clientData("webauthn.get", "/inbox/release/challenge", form))
}

func (v *visitor) signatureOver(clientData []byte) url.Values {
	v.t.Helper()
	data, clientHash := v.authenticatorData(0), sha256.Sum256(clientData)
	hash := sha256.Sum256(slices.Concat(data, clientHash[:]))
	signature, err := ecdsa.SignASN1(rand.Reader, v.key, hash[:])
	check(v.t, err)
	return v.answer(map[string]protocol.URLEncodedBase64{"clientDataJSON": clientData, "authenticatorData": data, "signature": signature})
}

// submit hands a signature to the gate, and wants the next page to have some texts.
func (v *visitor) submit(signature url.Values, texts ...string) {
	v.t.Helper()
	v.ask("/inbox/release", signature, http.StatusOK, texts...)
	v.drain()
}

const counts = "Your approval counts"

func (v *visitor) approve(address string) {
	v.t.Helper()
	v.submit(v.signature(v.formOn(address)), counts)
}

func wantNoText(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// change runs a statement on the servers' database, in place of waiting for time to pass.
func (d *database) change(statement string) {
	d.t.Helper()
	_, err := d.db.ExecContext(d.t.Context(), statement)
	check(d.t, err)
}
