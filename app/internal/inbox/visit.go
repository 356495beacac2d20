package inbox

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/app/internal/web"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

var (
	//go:embed pages/*.html
	templates embed.FS
	//go:embed pages/style.css
	style string
	//go:embed pages/passkey.js
	script string

	site = sync.OnceValue(func() *web.Site {
		return web.NewSite(templates, "pages/*.html", style, script, template.FuncMap{
			"text": detectors.Printable, "join": strings.Join,
			"age":  func(since time.Time) string { return layout.Duration(max(time.Since(since), 0)) },
			"time": func(at time.Time) string { return at.UTC().Format("2 Jan 2006, 15:04 UTC") },
		})
	})
)

// largestForm is far more than a credential with its certificates needs.
const largestForm = 64 << 10

// A visit is one request, and what has been found out for it.
type visit struct {
	*Pages
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	// session is zero unless the visitor is signed in.
	session store.Session
	// isUnsure is true once GitHub has failed to say what the visitor may do somewhere.
	isUnsure atomic.Bool
}

// A refusal is an answer other than the one that was asked for. Its cause is a sentence for the visitor.
type refusal struct {
	status int
	cause  string
}

func (r refusal) Error() string { return r.cause }

var (
	// errAbsent is also the answer for what is hidden from the visitor.
	errAbsent = refusal{http.StatusNotFound, "There is no such repository or hold, or GitHub does not say that you can write to it."}

	errOtherOrigin = refusal{http.StatusForbidden, "This request came from another origin than the inbox's own pages."}
	errInternal    = refusal{http.StatusInternalServerError, "GitHub or the database returned an error. The server's log has the cause."}
)

func (p *Pages) serve(w http.ResponseWriter, r *http.Request, answer func(*visit) error) {
	v := &visit{Pages: p, w: w, r: r, ctx: r.Context()}
	r.Body = http.MaxBytesReader(w, r.Body, largestForm)
	err := r.ParseForm()
	if err != nil {
		err = refusal{http.StatusBadRequest, "The request is malformed, or too large."}
	} else if new(http.CrossOriginProtection).Check(r) != nil {
		err = errOtherOrigin
	} else if err = answer(v); err == nil || v.ctx.Err() != nil {
		return
	}
	refused, isRefusal := errors.AsType[refusal](err)
	if !isRefusal {
		p.log.ErrorContext(v.ctx, "a page failed", "page", r.Pattern, "error", err)
		refused = errInternal
	}
	v.refuse(refused)
}

// refuse answers the pages' script with plain text, and a person with a page.
func (v *visit) refuse(r refusal) {
	type refusalPage struct {
		frame
		Cause string
	}
	content := refusalPage{v.frame(http.StatusText(r.status), ""), r.cause}
	content.IsUnsure = false // which would tell a hidden repository from an absent one
	if v.r.Header.Get("Accept") == "application/json" || web.Send(v.w, site(), web.Reply{Status: r.status, Template: "refusal"}, content) != nil {
		http.Error(v.w, r.cause, r.status)
	}
}

// A frame is what every page shows round its content.
type frame struct {
	Title string
	// Section is the entry in the menu that the page comes under.
	Section string
	// Root is the path at which the browser has the server.
	Root string
	// Login is empty unless the visitor is signed in.
	Login    string
	IsUnsure bool
}

// frame is to be called once access has been looked up.
func (v *visit) frame(title, section string) frame {
	return frame{Title: title, Section: section, Root: v.address.Path, Login: v.session.Person.Login, IsUnsure: v.isUnsure.Load()}
}

func show[Content any](v *visit, template string, content Content) error {
	return web.Send(v.w, site(), web.Reply{Status: http.StatusOK, Template: template}, content)
}

// redirect takes a path of the server's.
func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, v.address.Path+path, http.StatusSeeOther)
	return nil
}

// field returns a value of the query or the form.
func (v *visit) field(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

// number returns 0 for a field that is no number.
func (v *visit) number(name string) int64 {
	number, _ := strconv.ParseInt(v.field(name), 10, 64)
	return number
}

// linkWith returns the address of this page with another value for one field.
func (v *visit) linkWith(name string, value int64) string {
	query := v.r.URL.Query()
	query.Set(name, strconv.FormatInt(value, 10))
	return "?" + query.Encode()
}

func hashOf[Secret string | []byte](secret Secret) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))
}
