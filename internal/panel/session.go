package panel

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
)

const (
	cookieName     = "unavez_panel"
	sessionPurpose = "panel session"
	sessionLife    = 12 * time.Hour
	largestForm    = 8 << 10
	// longestReturn keeps the cookie within the 4 KB that browsers store.
	longestReturn = 1000
)

var (
	staleForm = (&wire.Kind{Status: http.StatusForbidden, Title: "El formulario ya no es válido"}).Refuse(
		"No se hizo nada: la sesión terminó, el navegador no acepta cookies o el formulario vino de otro sitio. Vuelva al panel e inténtelo de nuevo.")
	unreadableForm = (&wire.Kind{Status: http.StatusBadRequest, Title: "No se pudo leer el formulario"}).Refuse(
		"No se hizo nada: el formulario supera los 8 KB o llegó mal formado.")

	crossOrigin = http.NewCrossOriginProtection()
)

// session lives in a cookie sealed under the master key, so that it holds on
// every server and across restarts. The key is looked up on each request:
// revoking or rotating it ends the session.
type session struct {
	// KeyHash is zero until the visitor signs in.
	KeyHash [sha256.Size]byte
	Expires database.Time
	// Token must come back with every form.
	Token string
	// Return is the page that was asked for before signing in. Sealed here, it can be no outside address.
	Return string
	// Notice is shown once, on the next page.
	Notice notice
}

// resume reads the session, or makes an anonymous one, and finds who is signed in.
func (v *visit) resume() error {
	if !v.openCookie() {
		v.session = v.newSession()
		return nil
	}
	key, err := database.Optional(v.Tenants.KeyByHash(v.ctx, v.session.KeyHash))
	if key != nil {
		v.key, v.account = key, &key.Account
	}
	return err
}

func (v *visit) newSession() session {
	return session{Expires: v.now.Add(sessionLife), Token: rand.Text()}
}

func (v *visit) openCookie() bool {
	cookie, err := v.r.Cookie(cookieName)
	if err != nil {
		return false
	}
	sealed, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return false
	}
	content, err := v.Vault.Unseal(sessionPurpose, sealed)
	return err == nil && json.Unmarshal(content, &v.session) == nil && v.now < v.session.Expires
}

func (v *visit) saveSession() {
	v.w.Header().Del("Set-Cookie") // an earlier state of this same session
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: base64.RawURLEncoding.EncodeToString(v.Vault.Seal(sessionPurpose, wire.Encode(v.session))),
		Path: home, HttpOnly: true, Secure: overHTTPS(v.r), SameSite: http.SameSiteLaxMode,
	})
}

// overHTTPS also sees through a proxy that ends TLS. The headers need no trust:
// a false one only makes its sender's own cookie stricter.
func overHTTPS(r *http.Request) bool {
	return r.TLS != nil || strings.Contains(strings.ToLower(r.Header.Get("Forwarded")), "proto=https") ||
		slices.ContainsFunc([]string{"X-Forwarded-Proto", "Origin", "Referer"}, func(name string) bool {
			return strings.HasPrefix(strings.ToLower(r.Header.Get(name)), "https")
		})
}

// checkForm reads a POST's form, and refuses one that our own page did not send.
func (v *visit) checkForm() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, largestForm)
	if v.r.ParseForm() != nil {
		return unreadableForm
	}
	if crossOrigin.Check(v.r) != nil || subtle.ConstantTimeCompare([]byte(v.r.PostForm.Get("token")), []byte(v.session.Token)) != 1 {
		return staleForm
	}
	return nil
}

// signedIn sends anyone who is not to the sign-in page.
func signedIn(handle func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if v.key != nil {
			if err := v.CheckRate(v.key.ID); err != nil {
				return err
			}
			return handle(v)
		}
		if address := v.r.URL.RequestURI(); v.r.Method == http.MethodGet && len(address) <= longestReturn {
			v.session.Return = address
		}
		v.saveSession()
		return v.redirect(signInPath)
	}
}

func (v *visit) signInPage() error {
	if v.key != nil {
		return v.redirect(home)
	}
	v.saveSession()
	return v.show(signInPage, "Entrar", nil)
}

func (v *visit) signIn() error {
	// As it is pasted: with spaces or quotes around it.
	hash := tenants.HashSecret(strings.Trim(comprobante.CleanText(v.r.PostForm.Get("api_key")), `"' `))
	key, err := v.Tenants.KeyByHash(v.ctx, hash)
	if errors.Is(err, database.ErrNotFound) {
		v.key, v.account, v.status = nil, nil, http.StatusForbidden
		return v.show(signInPage, "Entrar", "Esta API key no existe, fue revocada o fue rotada. Debe empezar con `uv_test_` o `uv_live_`.")
	}
	if err != nil {
		return err
	}
	next := cmp.Or(v.session.Return, home)
	v.key, v.session = key, v.newSession()
	v.session.KeyHash = hash
	v.saveSession()
	return v.redirect(next)
}

func (v *visit) signOut() error {
	v.session = v.newSession()
	return v.conclude(signInPath, notice{good, "Cerró la sesión."}, nil)
}
