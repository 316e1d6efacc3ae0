//go:build unix

package torture

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/store"
)

// book lists the sales. It is safe for concurrent use.
type book struct {
	mu    sync.Mutex
	sales []*sale
	byKey map[string]*sale
}

func (b *book) open(o order) *sale {
	b.mu.Lock()
	defer b.mu.Unlock()
	o.key = fmt.Sprintf("venta-%07d", len(b.sales))
	s := &sale{order: o}
	b.sales, b.byKey[s.key] = append(b.sales, s), s
	return s
}

func (b *book) all() []*sale {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.sales
}

func (b *book) find(key string) *sale {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byKey[key]
}

// client is one of a shop's threads.
type client struct {
	*run
	random *rand.Rand
}

func (c client) oneIn(n int) bool { return c.random.IntN(n) == 0 }

// work makes sales and goes back to earlier ones until the run has had enough.
func (c client) work(ctx context.Context) {
	for !c.enough.Load() && ctx.Err() == nil {
		if c.traffic.requests.Load() > c.allowance.Load() {
			sleep(ctx, 200*time.Millisecond) // a trickle, until the faults catch up
		}
		sales := c.book.all()
		if len(sales) == 0 || c.oneIn(c.saleOneIn()) {
			c.sell(ctx)
			continue
		}
		if c.oneIn(2) {
			sales = sales[max(0, len(sales)-200):]
		}
		c.revisit(ctx, sales[c.random.IntN(len(sales))])
	}
}

func (c client) sell(ctx context.Context) {
	o := order{company: c.shops[c.random.IntN(len(c.shops))], tipo: "facturas", golem: c.oneIn(2), invalid: c.oneIn(12)}
	if c.oneIn(2) {
		o.tipo = tipos[c.random.IntN(len(tipos))]
	}
	s := c.book.open(o)
	switch c.random.IntN(6) {
	case 0: // an impatient buyer
		c.together(3, func(c client, _ int) { c.post(ctx, s, 0) })
	case 1: // two orders under one key
		c.together(2, func(c client, body int) { c.post(ctx, s, body) })
	default:
		c.post(ctx, s, 0)
	}
}

func (c client) together(n int, act func(c client, i int)) {
	var group sync.WaitGroup
	for i := range n {
		fork := client{c.run, rand.New(rand.NewPCG(c.random.Uint64(), 0))}
		group.Go(func() { act(fork, i) })
	}
	group.Wait()
}

func (c client) revisit(ctx context.Context, s *sale) {
	known := s.known()
	switch {
	case c.oneIn(20):
		c.post(ctx, s, 1-known.winner)
	case known.acknowledged.ID != "" && c.oneIn(6):
		a := c.call(ctx, get(s.company, "/comprobantes/"+known.acknowledged.ID))
		if a.status == http.StatusOK {
			c.follow(ctx, s, known, decode[document](a))
		} else if conclusive(a) {
			c.found.add(nothingLost, "%s: GET answered %d %s", s.key, a.status, a.body)
		}
	default:
		c.post(ctx, s, known.winner)
	}
}

func (c client) call(ctx context.Context, q request) answer {
	a := c.send(ctx, c.random, q)
	if !conclusive(a) && ctx.Err() == nil {
		c.found.add(available, "%s %s had no answer in %s; the last was %d %s", q.method, q.path, outageLimit, a.status, a.body)
	}
	return a
}

func (c client) post(ctx context.Context, s *sale, body int) {
	before := s.update(func(t *told) { t.sent[body] = true })
	q := s.request(body)
	q.writes, q.async = !before.sent[body] && !before.bound, !c.oneIn(4)
	if a := c.call(ctx, q); conclusive(a) {
		if d := s.hear(c.found, before, body, a); d != nil {
			c.follow(ctx, s, before, *d)
		}
	}
}

// follow does what a shop might on seeing a comprobante's state.
func (c client) follow(ctx context.Context, s *sale, before told, d document) {
	s.see(c.found, before, d)
	justAuthorized := d.Estado == store.Autorizado && !before.authorized
	isNote := s.tipo == "notas-credito"
	switch {
	case d.Estado.Rejected() && len(d.Mensajes) > 0 && d.Mensajes[0].Codigo == "45": // sending it again cannot help
	case d.Estado.Rejected() && !isNote && c.oneIn(10):
		c.onPortal(ctx, s, d, c.sri.Authorize)
	case d.Estado.Rejected():
		c.resend(ctx, s, d)
	case justAuthorized && s.tipo == "facturas" && c.oneIn(10):
		c.together(notesThatFit+2, func(c client, _ int) {
			c.post(ctx, c.book.open(order{company: s.company, tipo: "notas-credito", golem: c.oneIn(2), factura: d.ID}), 0)
		})
	case justAuthorized && s.tipo != "facturas" && !isNote && c.oneIn(10):
		c.onPortal(ctx, s, d, c.sri.Annul)
	}
}

func (s *sale) action(d document, name string) request {
	return request{company: s.company, method: http.MethodPost, path: "/api/v1/comprobantes/" + d.ID + "/" + name, writes: true}
}

func (c client) resend(ctx context.Context, s *sale, d document) {
	q := s.action(d, "reenviar")
	if c.oneIn(2) {
		q.body = s.request(s.known().winner).body
	}
	switch a := c.call(ctx, q); {
	case a.accepted():
		c.figures.resends.Add(1)
	case !conclusive(a), a.code() == "invalid_state": // a copy or another client came first
	case a.status == http.StatusUnprocessableEntity && s.factura != "": // other notes have taken its place
	default:
		c.found.add(consistent, "%s: reenviar answered %d %s", s.key, a.status, a.body)
	}
}

// onPortal changes a comprobante's state at the SRI, and asks once for it to be noticed.
func (c client) onPortal(ctx context.Context, s *sale, d document, change func(clave string) bool) {
	s.update(func(t *told) { t.onPortal = true })
	if change(d.Clave) {
		s.action(d, "consultar").sendTo(ctx, c.nodes[c.random.IntN(len(c.nodes))].URL, 0, impatience)
	}
}
