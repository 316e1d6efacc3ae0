package panel

import (
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

const (
	latestShown = 6
	// promptResult is longer than an SRI that works takes to decide.
	promptResult = time.Minute
)

type overview struct {
	Gauges   []gauge
	Concerns []concern
	Chart    chart
	Latest   []store.Comprobante
}

// gauge is one figure of the overview.
type gauge struct {
	Name        string
	Tone        tone
	Value, Note string
}

func (v *visit) overview() error {
	var (
		page    overview
		waiting int64
		oldest  database.Time
		traffic *store.Traffic
		credits gauge
		days    []store.Day
		reads   errgroup.Group
	)
	q, id, from := v.read(), v.account.ID, v.today().AddDays(1-chartDays)
	// The first reads the whole backlog, so the others run beside it, and none reads it again.
	reads.Go(func() (err error) { days, err = store.DaysSince(q, id, from); return })
	reads.Go(func() (err error) { waiting, err = store.WaitingBefore(q, id, from); return })
	reads.Go(func() (err error) { oldest, err = store.WaitingSince(q, id); return })
	reads.Go(func() (err error) { traffic, err = store.TrafficOf(q, id); return })
	reads.Go(func() (err error) { credits, err = v.credits(); return })
	reads.Go(func() (err error) { page.Concerns, err = v.concerns(0); return })
	reads.Go(func() (err error) {
		page.Latest, err = store.Search(q, store.Filter{AccountID: id, Limit: latestShown})
		return
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	for _, d := range days {
		waiting += d.Waiting
	}
	page.Gauges = []gauge{v.sriHealth(traffic), v.backlog(waiting, oldest), credits, v.certificate()}
	page.Chart = newChart(from, days)
	return v.show(overviewPage, "Resumen", page)
}

func (v *visit) today() comprobante.Date { return comprobante.Today(v.now.Time()) }

// sriHealth goes by the account's stored history, so every server tells the same.
func (v *visit) sriHealth(t *store.Traffic) gauge {
	const name = "SRI"
	wait, quiet := v.now.Sub(t.OldestSent), v.now.Sub(t.LastResult)
	stuck := t.OldestSent != 0 && wait > promptResult
	switch {
	case stuck && quiet > promptResult:
		return gauge{name, bad, "Sin respuesta", "Ningún resultado en " + lapse(min(wait, quiet))}
	case stuck:
		return gauge{name, wary, "Con demoras", "Hay envíos sin resultado hace " + lapse(wait)}
	case t.LastResult == 0:
		return gauge{name, neutral, "Sin datos", "Aún no hay ningún resultado"}
	case quiet > time.Hour:
		return gauge{name, neutral, "Sin novedades", "Último resultado hace " + lapse(quiet)}
	}
	return gauge{name, good, "Responde", "Último resultado hace " + lapse(quiet)}
}

func (v *visit) backlog(waiting int64, oldest database.Time) gauge {
	g := gauge{"En cola", good, number(waiting), "Nada espera al SRI"}
	if oldest == 0 {
		return g
	}
	age := v.now.Sub(oldest)
	g.Note = "El más antiguo lleva " + lapse(age)
	if age > overdueAfter {
		g.Tone = wary
	}
	return g
}

func (v *visit) credits() (gauge, error) {
	const name = "Créditos"
	balance, err := store.Credits(v.read(), v.account.ID)
	if err != nil || balance == nil {
		return gauge{name, good, "Sin límite", "Esta cuenta no usa créditos"}, err
	}
	week, err := store.IssuedInWeek(v.read(), v.account.ID, v.today())
	g := gauge{name, good, number(*balance), counted(week, "emitido", "emitidos") + " en 7 días"}
	if *balance == 0 {
		g.Tone = bad
	} else if store.LowCredits(*balance, week) {
		g.Tone = wary
	}
	return g, err
}

func (v *visit) certificate() gauge {
	const name = "Certificado"
	company := &v.account.Company
	left := company.NotAfter.Sub(v.now)
	switch {
	case left < 0:
		return gauge{name, bad, "Vencido", "Venció el " + dateOf(company.NotAfter)}
	case !company.CanSign(v.now):
		return gauge{name, bad, "No vigente", "Rige desde el " + dateOf(company.NotBefore)}
	}
	g := gauge{name, good, lapse(left), "Vence el " + dateOf(company.NotAfter)}
	if left <= store.RenewWithin {
		g.Tone = wary
	}
	return g
}
