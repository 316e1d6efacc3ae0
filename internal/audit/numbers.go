package audit

import (
	"fmt"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
)

// Series accounts for a series' numbers: in a sound store, Issued + Jumped = Next - 1.
type Series struct {
	ID     string               `json:"id"`
	RUC    string               `json:"ruc"`
	Env    comprobante.Ambiente `json:"env"`
	Type   string               `json:"type"`
	Series string               `json:"series"`
	Issued int64                `json:"issued"`
	Jumped int64                `json:"jumped"`
	Jumps  []store.Jump         `json:"jumps"`
	Next   int64                `json:"next"`
	Held   bool                 `json:"held"`
}

func (a *auditor) checkNumbers() error {
	for i := range a.accounts {
		account := &a.accounts[i]
		all, err := store.SeriesOf(a.q, account.ID)
		if err != nil {
			return err
		}
		for _, series := range all {
			a.series[series.ID] = owner{series, account}
			a.attempt("numbers", func() error { return a.checkSeries(account, series) })
		}
	}
	return nil
}

// checkSeries walks the issued numbers and the jumps together, upward from 1.
func (a *auditor) checkSeries(account *store.Account, series store.Series) (err error) {
	s := Series{
		RUC: account.Company.Emisor.RUC, Env: account.Ambiente, Type: series.Tipo.Route(), Series: series.Code,
		ID: account.SeriesID(&series), Next: series.Next, Held: series.Held,
	}
	if s.Jumps, err = store.Jumps(a.q, series.ID); err != nil {
		return err
	}
	expected, jumps := int64(1), s.Jumps
	reach := func(number int64) {
		if number > expected {
			a.report("numbers", s.ID, "%s: neither issued nor a recorded jump", span(expected, number-1))
		}
	}
	use := func(from, to int64) {
		if reach(from); from < expected {
			a.report("numbers", s.ID, "%s: accounted for twice", span(from, min(to, expected-1)))
		}
		expected = max(expected, to+1)
	}
	jumpUpTo := func(number int64) {
		for ; len(jumps) > 0 && jumps[0].From <= number; jumps = jumps[1:] {
			use(jumps[0].From, jumps[0].To)
			s.Jumped += jumps[0].To - jumps[0].From + 1
		}
	}
	err = store.EachNumber(a.q, series.ID, func(number int64) {
		jumpUpTo(number)
		use(number, number)
		s.Issued++
	})
	if err != nil {
		return err
	}
	jumpUpTo(store.LastNumber)
	if reach(s.Next); s.Next < expected {
		a.report("numbers", s.ID, "its next number is %d, but those up to %d are used", s.Next, expected-1)
	}
	a.Series = append(a.Series, s)
	return nil
}

func span(from, to int64) string {
	if from == to {
		return fmt.Sprint("number ", from)
	}
	return fmt.Sprintf("numbers %d to %d", from, to)
}
