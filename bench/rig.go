package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/vault"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/test/harness"
)

const (
	connections = 32
	masterKey   = "YmVuY2htYXJrIG9ubHksIG5vdCBhIHNlY3JldCEhISE="
)

type engine string

const (
	sqlite   engine = "sqlite"
	postgres engine = "postgres"
)

// rig is a new store with metered companies, its server and a simulator.
type rig struct {
	*bench
	engine      engine
	folder      string
	store       harness.Store
	cluster     *dbtest.Cluster
	db          *database.DB
	server, sri *harness.Process
	secrets     []string
	// sold is the number of the next new sale.
	sold int
}

// withRig runs measure on a new rig. SRIFlags go to the simulator.
func (b *bench) withRig(on engine, companies int, measure func(*rig), sriFlags ...string) {
	r := &rig{bench: b, engine: on, folder: get(os.MkdirTemp(b.dir, "store-"))}
	defer os.RemoveAll(r.folder)
	options := database.Options{Dir: r.folder}
	r.store = b.binary.SQLite(r.folder)
	if on == postgres {
		r.cluster = get(dbtest.NewCluster())
		defer r.cluster.Remove()
		options.URL, r.store = r.cluster.URL, b.binary.Postgres(r.cluster.URL)
	}
	r.store = r.store.With("UNAVEZ_MASTER_KEY=" + masterKey)
	r.db = get(database.Open(b.ctx, options))
	defer r.db.Close()
	r.addCompanies(companies)
	r.sri = get(b.binary.Simulate(b.ctx, append(sriFlags, "--trust")...))
	defer r.sri.Kill()
	r.server = get(r.store.Serve(b.ctx, r.sri.URL, "--rate-limit", "0"))
	defer r.server.Kill()
	// Each company's first sale opens its series and loads its certificate.
	r.sell("", usual, companies)
	r.drain()
	measure(r)
}

func (r *rig) addCompanies(count int) {
	directory := tenants.New(r.db, get(vault.Open(r.ctx, r.db, masterKey, "")))
	signer := newSigner()
	for i := range count {
		ruc := fmt.Sprintf("099%07d001", i)
		must(directory.AddCompany(r.ctx, ruc, tenants.CompanyChange{Signer: signer, Edit: func(e *comprobante.Emisor) {
			e.RazonSocial, e.DirMatriz, e.ObligadoContabilidad = "TIENDA "+ruc, "Calle Inventada 123", "SI"
		}}))
		account := get(directory.FindAccount(r.ctx, ruc, comprobante.Pruebas))
		get(directory.AddCredits(r.ctx, account.ID, 100_000_000))
		_, secret, err := directory.CreateKey(r.ctx, account, "")
		must(err)
		r.secrets = append(r.secrets, secret)
	}
}

func newSigner() *xades.Signer {
	now := time.Now()
	file := get(xades.SelfSigned("0990000000001", "TIENDA", "bench", now.Add(-time.Hour), now.AddDate(1, 0, 0)))
	return get(xades.Open(file, "bench", now))
}

func (r *rig) count(query string) int { return get(database.Value[int](r.db.Read(r.ctx), query)) }

// drain waits until the SRI has decided on everything, and checks that it authorised it all.
func (r *rig) drain() time.Time {
	for r.count(`SELECT count(*) FROM (SELECT 1 FROM outbox LIMIT 1) AS first`) > 0 {
		must(r.ctx.Err())
		time.Sleep(20 * time.Millisecond)
	}
	drained := time.Now()
	if others := r.count(`SELECT count(*) FROM comprobantes WHERE estado <> 'AUTORIZADO'`); others > 0 {
		must(fmt.Errorf("%d comprobantes were not authorised", others))
	}
	return drained
}

// cpu is the processor time that the server has used.
func (r *rig) cpu() time.Duration {
	stat := strings.Fields(r.proc("stat"))
	const tick = 10 * time.Millisecond
	return time.Duration(get(strconv.Atoi(stat[13]))+get(strconv.Atoi(stat[14]))) * tick
}

// peakMiB is the most memory that the server has held since it started.
func (r *rig) peakMiB() float64 {
	return get(strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(r.proc("status"))[1], 64)) / 1024
}

func (r *rig) proc(file string) string {
	return string(get(os.ReadFile(fmt.Sprintf("/proc/%d/%s", r.server.PID(), file))))
}

const profilerAddress = "127.0.0.1:16060"

// patches add a profiler to the binary when profiles are wanted. The product has none.
func (b *bench) patches() []harness.Patch {
	if b.profiles == "" {
		return nil
	}
	return []harness.Patch{
		{File: "cmd/unavez/main.go", Old: `"os/signal"`, New: `"os/signal"; "net/http"; _ "net/http/pprof"`},
		{File: "cmd/unavez/main.go", Old: "func main() {", New: `func main() { if os.Args[1] == "serve" { go http.ListenAndServe("` + profilerAddress + `", nil) }`},
	}
}

// profile saves the server's CPU profile over most of a span, and its heap at the
// end of that. It returns the function that waits for both.
func (r *rig) profile(name string) (wait func()) {
	if r.profiles == "" || name == "" {
		return func() {}
	}
	file := filepath.Join(r.profiles, regexp.MustCompile(`\W+`).ReplaceAllString(string(r.engine)+" "+name, "-"))
	saved := make(chan error, 1)
	go func() {
		saved <- errors.Join(download(fmt.Sprintf("profile?seconds=%.0f", r.span.Seconds()*0.8), file+".cpu"), download("heap", file+".heap"))
	}()
	return func() { must(<-saved) }
}

func download(profile, file string) error {
	response, err := http.Get("http://" + profilerAddress + "/debug/pprof/" + profile)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return errors.Join(err, os.WriteFile(file, content, 0o600))
}
