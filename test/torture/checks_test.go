//go:build unix

package torture

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// conclude lets the work end, and makes the checks that need the whole picture.
func (r *run) conclude(ctx context.Context) []document {
	r.replayAll(ctx)
	r.settle(ctx)
	// A restart ends any request that the network still held, and shows what is really stored.
	r.restartAll(ctx)
	documents, atSRI := r.settle(ctx)
	for _, d := range documents {
		if !d.Estado.Final() {
			r.found.add(allFinal, "%s is still %s", d.Key, d.Estado)
		} else if there := atSRI[d.Clave]; !agree(d, there) {
			r.found.add(sameState, "%s is %s, and %q at the SRI", d.Key, d.Estado, there.State)
		}
	}
	r.checkKeys(documents)
	r.checkNumbers(documents)
	r.checkCredits(ctx, documents)
	r.checkSubmissions(ctx, atSRI)
	r.checkNotes(documents, r.verify(ctx))
	return documents
}

// replayAll repeats every sale once more.
func (r *run) replayAll(ctx context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for i, s := range r.book.all() {
		group.Go(func() error {
			body := s.known().winner
			before, q := s.update(func(t *told) { t.sent[body] = true }), s.request(body)
			q.async = true
			a := r.nodes[i%len(r.nodes)].ask(ctx, q)
			if !conclusive(a) {
				return fmt.Errorf("the service has not returned: %d %s", a.status, a.body)
			}
			s.hear(r.found, before, body, a)
			return nil
		})
	}
	must(r.t, group.Wait())
}

func (r *run) restartAll(ctx context.Context) {
	var group errgroup.Group
	for _, n := range r.nodes {
		group.Go(func() error { return errors.Join(n.Stop(), n.Restart(ctx)) })
	}
	must(r.t, group.Wait())
}

// settle waits until every comprobante is final and as the SRI has it, for as long as that gets nearer.
func (r *run) settle(ctx context.Context) (documents []document, atSRI map[string]simulator.Document) {
	fewest, since := -1, time.Now()
	for ; ; sleep(ctx, 500*time.Millisecond) {
		documents, atSRI = nil, map[string]simulator.Document{}
		for _, shop := range r.shops {
			documents = append(documents, r.list(ctx, shop)...)
		}
		for _, there := range r.sri.Documents() {
			atSRI[there.Clave] = there
		}
		left := 0
		for _, d := range documents {
			if !agree(d, atSRI[d.Clave]) {
				left++
				if s := r.book.find(d.Key); s != nil && s.known().onPortal && d.Estado.Final() {
					r.nodes[0].ask(ctx, s.action(d, "consultar"))
				}
			}
		}
		if fewest < 0 || left < fewest {
			fewest, since = left, time.Now()
		}
		if left == 0 || time.Since(since) >= r.patience {
			return documents, atSRI
		}
	}
}

func agree(ours document, there simulator.Document) bool {
	// The SRI does not store what it returns, so it may still show an earlier version's refusal.
	return ours.Estado == store.Devuelto && there.State == simulator.StateRefused || there.State != "" && there.State == map[store.Estado]string{
		store.Autorizado: simulator.StateAuthorized, store.Anulado: simulator.StateAnnulled,
		store.NoAutorizado: simulator.StateRefused, store.Devuelto: simulator.StateReturned,
	}[ours.Estado]
}

// read returns a resource that must be there.
func read[T any](ctx context.Context, r *rig, c *company, path string) T {
	r.t.Helper()
	a := r.nodes[0].ask(ctx, get(c, path))
	if a.status != http.StatusOK {
		r.t.Fatalf("GET %s: %d %s", path, a.status, a.body)
	}
	return decode[T](a)
}

// list returns all of a company's comprobantes.
func (r *rig) list(ctx context.Context, c *company) (all []document) {
	for cursor := ""; ; {
		page := read[struct {
			Datos     []document `json:"datos"`
			Siguiente string     `json:"siguiente"`
		}](ctx, r, c, "/comprobantes?limite=500"+cursor)
		if all = append(all, page.Datos...); page.Siguiente == "" {
			return all
		}
		cursor = "&cursor=" + url.QueryEscape(page.Siguiente)
	}
}

func (r *run) checkKeys(documents []document) {
	stored := map[string]identity{}
	for _, d := range documents {
		key := d.Key
		s := r.book.find(key)
		if other, taken := stored[key]; taken || s == nil {
			r.found.add(onePerKey, "the key %q has %s and %s", key, d.ID, other.ID)
			continue
		}
		stored[key] = d.identity
		known := s.known()
		if known.bound && known.acknowledged.ID == "" {
			r.found.add(consistent, "%s was refused for good, yet has %s", key, d.ID)
		}
		s.see(r.found, known, d)
	}
	ids := map[string]bool{}
	for _, d := range documents {
		ids[d.ID] = true
	}
	for _, s := range r.book.all() {
		if id := s.known().acknowledged.ID; id != "" && !ids[id] {
			r.found.add(nothingLost, "%s was acknowledged as %s, which is gone", s.key, id)
		}
	}
}

// ruc and series read a clave de acceso. A series is a type, a company, an environment and a point of issue.
func (i identity) ruc() string    { return i.Clave[10:23] }
func (i identity) series() string { return i.Clave[8:30] }

func (r *run) checkNumbers(documents []document) {
	numbers := map[string][]string{}
	for _, d := range documents {
		numbers[d.series()] = append(numbers[d.series()], d.Numero)
	}
	for series, used := range numbers {
		slices.Sort(used)
		for i, numero := range used {
			if want := fmt.Sprintf("001-001-%09d", i+1); numero != want {
				r.found.add(noGaps, "series %s has %s where %s should be", series, numero, want)
				break
			}
		}
	}
}

func (r *run) checkCredits(ctx context.Context, documents []document) {
	issued := map[string]int{}
	for _, d := range documents {
		issued[d.ruc()]++
	}
	for _, shop := range r.shops {
		want, got := "none", "none"
		if shop.granted > 0 {
			want = fmt.Sprint(shop.granted - issued[shop.ruc])
		}
		if left := read[wire.Cuenta](ctx, r.rig, shop, "/cuenta").Creditos; left != nil {
			got = fmt.Sprint(*left)
		}
		if got != want {
			r.found.add(exactCredits, "%s was given %d and issued %d, but has %s left", shop.ruc, shop.granted, issued[shop.ruc], got)
		}
	}
}

// checkSubmissions looks at everything that ever reached the SRI.
func (r *run) checkSubmissions(ctx context.Context, atSRI map[string]simulator.Document) {
	claves := map[string]string{}
	for clave, there := range atSRI {
		key := there.InfoAdicional["Venta"]
		s := r.book.find(key)
		if other, taken := claves[key]; taken || s == nil {
			r.found.add(oneClave, "the SRI got %q as %s and as %s", key, clave, other)
			continue
		}
		if claves[key] = clave; there.Versions == 1 {
			continue
		}
		versions := 0
		for _, event := range decode[wire.Eventos](r.nodes[0].ask(ctx, get(s.company, "/comprobantes/"+clave+"/eventos"))).Datos {
			if event.Estado != nil && *event.Estado == store.Pendiente {
				versions++
			}
		}
		if there.Versions > versions {
			r.found.add(oneText, "%s has %d versions, and the SRI got %d texts", key, versions, there.Versions)
		}
	}
}

// verify runs the product's own audit. It returns the facturas of notes that the SRI
// authorised after rejecting them, which nothing can keep within the cap.
func (r *run) verify(ctx context.Context) (creditedLate map[string]bool) {
	var result struct {
		Findings   []audit.Finding   `json:"findings"`
		Duplicates []audit.Duplicate `json:"possible_duplicates"`
	}
	out, err := r.store.Run(ctx, "verify", "--json")
	err = errors.Join(err, json.Unmarshal([]byte(out), &result))
	for _, finding := range result.Findings {
		r.found.add(verifyClean, "%+v", finding)
	}
	if err != nil {
		r.found.add(verifyClean, "%v", err)
	}
	creditedLate = map[string]bool{}
	for _, pair := range result.Duplicates {
		if pair.Reason == audit.CreditedLate {
			creditedLate[pair.Earlier] = true
		} else {
			r.found.add(verifyClean, "possible duplicate: %+v", pair)
		}
	}
	return creditedLate
}

func (r *run) checkNotes(documents []document, creditedLate map[string]bool) {
	notes := map[string]int{}
	for _, d := range documents {
		if s := r.book.find(d.Key); s != nil && s.factura != "" && !d.Estado.Rejected() && !creditedLate[s.factura] {
			if notes[s.factura]++; notes[s.factura] > notesThatFit {
				r.found.add(notesCapped, "%s has %d notes, and %d fit", s.factura, notes[s.factura], notesThatFit)
			}
		}
	}
}
