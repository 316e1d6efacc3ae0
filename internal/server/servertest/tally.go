package servertest

// Tally is everything that a duplicate would show in.
type Tally struct{ Comprobantes, Numbers, Charges, Submissions int }

// Times is the tally of n metered sales, each made once.
func Times(n int) Tally { return Tally{n, n, n, n} }

// Meter gives the Env's own account some credits.
func (e *Env) Meter(credits int64) {
	e.t.Helper()
	_, err := e.Server.Tenants.AddCredits(e.t.Context(), e.Account.ID, credits)
	Must(e.t, err)
}

// WantTally waits until every comprobante is final, and fails the test unless
// the store and the simulator then hold exactly this much.
func (e *Env) WantTally(want Tally) {
	e.t.Helper()
	Eventually(e.t, "all are final", func() bool {
		return e.Count(`SELECT count(*) FROM comprobantes WHERE estado IN ('PENDIENTE', 'EN_PROCESO')`) == 0
	})
	got := Tally{
		Comprobantes: e.Count(`SELECT count(*) FROM comprobantes`),
		Numbers:      e.Count(`SELECT CAST(coalesce(sum(next_number - 1), 0) AS INTEGER) FROM series`),
		Charges:      e.Count(`SELECT count(*) FROM ledger WHERE comprobante_id IS NOT NULL`),
		Submissions:  len(e.SRI.Submissions()),
	}
	if got != want {
		e.t.Fatalf("got %+v, want %+v", got, want)
	}
}
