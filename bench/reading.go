package main

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"regexp"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// lookup is a GET that a user waits for. Its path may differ each time.
type lookup struct {
	name string
	path func() string
	// most is the target, in milliseconds.
	most float64
}

// lookups covers the API's reads and the panel's pages, on sales picked at random.
func (r *rig) lookups() []lookup {
	ids := get(database.Values[string](r.db.Read(r.ctx), `SELECT public_id FROM comprobantes WHERE id % 97 = 1`))
	id := func() string { return ids[rand.IntN(len(ids))] }
	sold := func() sale { return sale(rand.IntN(r.sold)) }
	buyer := func() string { ruc, _ := sold().buyer(); return ruc }
	name := func() string { _, name := sold().buyer(); return url.QueryEscape(name) }
	fixed := func(path string) func() string { return func() string { return path } }
	const list = "/api/v1/comprobantes"
	return []lookup{
		{"Get", func() string { return list + "/" + id() }, 0},
		{"Search by referencia", func() string { return list + "?referencia=" + sold().referencia() }, 5},
		{"Search by idempotency key", func() string { return list + "?idempotency_key=" + sold().key() }, 5},
		{"Search by buyer", func() string { return list + "?identificacion=" + buyer() }, 50},
		{"A page of 50, anywhere in the list", func() string { return list + "?cursor=" + id() }, 50},
		{"A page of 500, by state and date", func() string { return list + "?limite=500&estado=AUTORIZADO&desde=2020-01-01&cursor=" + id() }, 50},
		{"A filter that matches nothing", fixed(list + "?tipo=retencion&estado=AUTORIZADO"), 50},
		{"XML", func() string { return list + "/" + id() + "/xml" }, 0},
		{"RIDE", func() string { return list + "/" + id() + "/pdf" }, 15},
		{"Panel: overview", fixed("/panel"), 50},
		{"Panel: what needs attention", fixed("/panel/atencion"), 50},
		{"Panel: search by name", func() string { return "/panel/comprobantes?q=" + name() }, 50},
		{"Panel: a comprobante", func() string { return "/panel/comprobantes/" + id() }, 50},
	}
}

// times reports how long each lookup takes, one request at a time.
func (r *rig) times(lookups []lookup) {
	header := "X-API-Key: " + r.secrets[0] + "\r\nCookie: " + r.panelCookie()
	for _, l := range lookups {
		took := r.drive(load{connections: 1, count: 200, want: 200, request: func(out *bytes.Buffer, _ int) { writeGet(out, l.path(), header) }})
		report(l.name, took.percentile(0.5), "ms", atMost(l.most), "p99 "+number(took.percentile(0.99))+" ms")
	}
}

func (r *rig) panelCookie() string {
	browser := &http.Client{Jar: get(cookiejar.New(nil))}
	signIn := r.server.URL + "/panel/entrar"
	form, err := browser.Get(signIn)
	must(err)
	defer form.Body.Close()
	token := regexp.MustCompile(`name="token" value="([^"]+)"`).FindSubmatch(get(io.ReadAll(form.Body)))
	if token == nil {
		must(errors.New("the panel's sign-in form has no token"))
	}
	home, err := browser.PostForm(signIn, url.Values{"token": {string(token[1])}, "api_key": {r.secrets[0]}})
	must(err)
	defer home.Body.Close()
	return browser.Jar.Cookies(home.Request.URL)[0].String()
}

func (b *bench) read(on engine) {
	b.withRig(on, 1, func(r *rig) {
		r.sell("", usual, int(b.span.Seconds()*2000))
		r.drain()
		r.times(r.lookups())
		month := string(comprobante.Today(time.Now()))[:len("2027-01")]
		r.command("`export`", "export", "--month", month, "--out", filepath.Join(r.folder, "month.zip"))
		r.command("`verify`", "verify")
		if on == sqlite {
			r.reportSize()
		}
	})
	b.withRig(on, 1, func(r *rig) {
		r.sell("", traffic{lines: 500}, 1)
		r.drain()
		one := "/api/v1/comprobantes/" + get(database.Value[string](r.db.Read(r.ctx), `SELECT max(public_id) FROM comprobantes`))
		r.times([]lookup{{"XML, 500 lines", func() string { return one + "/xml" }, 0}, {"RIDE, 500 lines", func() string { return one + "/pdf" }, 0}})
	})
}

// command times one that goes through every comprobante.
func (r *rig) command(name string, args ...string) {
	start := time.Now()
	get(r.store.Run(r.ctx, args...))
	report(name, float64(r.sold)/time.Since(start).Seconds(), "comprobantes/s", target{}, "of "+thousands(r.sold))
}

func (r *rig) reportSize() {
	must(r.server.Stop())
	stored := r.count(`SELECT count(*) FROM comprobantes`)
	size := r.count(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`)
	report("Stored for each comprobante", float64(size)/float64(stored), "bytes", atMost(6000), "with its key, stored answer, history and indexes")
}
