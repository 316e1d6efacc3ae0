package panel

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"

	"github.com/unavez/unavez/internal/store"
)

var (
	//go:embed templates
	templates embed.FS
	//go:embed assets/panel.css
	styles []byte
	//go:embed assets/icon.svg
	mark []byte

	stylesheet = newAsset("css", "text/css; charset=utf-8", styles)
	icon       = newAsset("svg", "image/svg+xml", mark)

	signInPage      = newPage("signin", "")
	errorPage       = newPage("error", "")
	overviewPage    = newPage("overview", "resumen")
	attentionPage   = newPage("attention", "atencion")
	searchPage      = newPage("search", "comprobantes")
	comprobantePage = newPage("comprobante", "comprobantes")
	deliveriesPage  = newPage("deliveries", "entregas")
)

// asset is a file whose address changes with its content, so browsers may keep it for good.
type asset struct {
	path, contentType string
	content           []byte
}

func newAsset(extension, contentType string, content []byte) asset {
	return asset{fmt.Sprintf("%s/%.6x.%s", home, sha256.Sum256(content), extension), contentType, content}
}

func (a asset) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", a.contentType)
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	_, _ = w.Write(a.content) // a client that has left needs no answer
}

// page is a template, and the section of the menu that it belongs to.
type page struct {
	template *template.Template
	section  string
}

func newPage(name, section string) page {
	return page{template.Must(template.New("layout.html").Funcs(formats).
		ParseFS(templates, "templates/layout.html", "templates/parts.html", "templates/"+name+".html")), section}
}

// tone is how something stands. It is a class of the stylesheet.
type tone string

const (
	good    tone = "good"
	wary    tone = "wary"
	bad     tone = "bad"
	neutral tone = "neutral"
)

// notice says how an action went.
type notice struct {
	Tone tone
	Text string
}

// frame is what every page is given. Data is the page's own.
type frame struct {
	Title, Section   string
	Stylesheet, Icon string
	Token            string
	Notice           notice
	Account          *store.Account
	Data             any
}

// show writes nothing unless the whole page was made.
func (v *visit) show(p page, title string, data any) error {
	var html bytes.Buffer
	if err := p.template.Execute(&html, frame{
		Title: title, Section: p.section, Stylesheet: stylesheet.path, Icon: icon.path,
		Token: v.session.Token, Notice: v.session.Notice, Account: v.account, Data: data,
	}); err != nil {
		return err
	}
	if v.session.Notice.Text != "" {
		v.session.Notice = notice{}
		v.saveSession()
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = html.WriteTo(v.w) // a client that has left needs no answer
	return nil
}
