package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

const (
	fewNumbers = 1_000_000
	// A comprobante is usually final in seconds; the SRI allows itself a day.
	slowBacklog  = 5 * time.Minute
	stuckBacklog = 24 * time.Hour
)

func (d *Doctor) checkCertificate(ctx context.Context, company *store.Company) {
	ruc := company.Emisor.RUC
	say := func(level Level, format string, args ...any) {
		d.say(level, "certificate", "%s: %s", ruc, fmt.Sprintf(format, args...))
	}
	load := "`unavez company set --ruc " + ruc + " --cert FILE.p12`"
	signer, err := d.Tenants.Signer(ctx, company.CertificateID)
	if err != nil {
		say(Failure, "its key cannot be opened: %v. Load it again with %s.", err, load)
		return
	}
	now := d.DB.Now()
	days, until := int(company.NotAfter.Sub(now).Hours()/24), comprobante.Today(company.NotAfter.Time())
	switch err := signer.Usable(now.Time()); {
	case err != nil:
		say(Failure, "%v. Load a valid one with %s.", err, load)
	case company.NotAfter.Sub(now) <= store.RenewWithin:
		say(Warning, "expires on %s; days left: %d. Renew it and load it with %s.", until, days, load)
	default:
		say(OK, "decrypts and is valid until %s; days left: %d.", until, days)
	}
	switch carried := signer.RUC(); carried {
	case ruc:
	case "":
		say(Warning, "no RUC was found in it, and the SRI refuses one that has none. Try it in pruebas.")
	default:
		say(Warning, "it carries the RUC %s, which the SRI may refuse. Try it in pruebas, or load the company's own with %s.", carried, load)
	}
}

// account is an account under examination.
type account struct {
	*Doctor
	*store.Standing
}

func (a account) say(level Level, check, format string, args ...any) {
	a.Doctor.say(level, check, "%s %s: %s", a.Company.Emisor.RUC, a.Ambiente, fmt.Sprintf(format, args...))
}

func (d *Doctor) checkAccount(q database.Querier, s *store.Standing) error {
	a := account{d, s}
	if err := a.checkSeries(q); err != nil {
		return err
	}
	a.checkBacklog()
	return a.checkCredits(q)
}

func (a account) checkSeries(q database.Querier) error {
	all, err := store.SeriesOf(q, a.ID)
	if err != nil {
		return err
	}
	if len(all) == 0 && a.Ambiente == comprobante.Produccion {
		a.say(Failure, "series", "it has an API key but no open series, so it can issue nothing. Open one with %s.",
			a.SeriesCommand(comprobante.Factura, "001-001"))
		return nil
	}
	sound := true
	for _, s := range all {
		name, left := s.Tipo.Route()+" "+s.Code, store.LastNumber-s.Next+1
		switch {
		case s.Held:
			a.say(Failure, "series", "%s is on hold at %d. Find its last number on the SRI's portal, then run %s.",
				name, s.Next, a.SeriesCommand(s.Tipo, s.Code))
		case left < fewNumbers:
			// Only a warning at zero too: a series that is used up stays so for ever.
			a.say(Warning, "series", "%s has %d numbers left. Move to another emission point.", name, left)
		default:
			continue
		}
		sound = false
	}
	if sound {
		a.say(OK, "series", "%d open, none on hold.", len(all))
	}
	return nil
}

func (a account) checkBacklog() {
	waited := a.Waited(a.DB.Now()).Round(time.Second)
	level, advice := OK, ""
	if waited > slowBacklog {
		level, advice = Warning, " Check that `unavez serve` is running, and the certificate and sri lines here; the backlog then drains by itself."
	}
	if waited > stuckBacklog {
		level = Failure
	}
	if a.Backlog == 0 {
		a.say(OK, "backlog", "none.")
	} else {
		a.say(level, "backlog", "%d not final, the oldest for %s.%s", a.Backlog, waited, advice)
	}
}

func (a account) checkCredits(q database.Querier) error {
	if a.Credits == nil {
		a.say(OK, "credits", "unmetered.")
		return nil
	}
	recent, err := store.IssuedInWeek(q, a.ID, comprobante.Today(a.DB.Now().Time()))
	if err != nil {
		return err
	}
	switch left, add := *a.Credits, a.Command("credits add", "N"); {
	case left == 0:
		a.say(Failure, "credits", "none left, so it can issue nothing. Add some with %s.", add)
	case store.LowCredits(left, recent):
		a.say(Warning, "credits", "only %d left, and %d were issued in the last 7 days. Add some with %s.", left, recent, add)
	default:
		a.say(OK, "credits", "%d left.", left)
	}
	return nil
}
