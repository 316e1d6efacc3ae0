// Package doctor checks whether an installation can issue, and says what to do
// where it cannot. It changes nothing, and submits nothing to the SRI.
package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
)

// Level is how grave a finding is.
type Level string

// The levels. A Failure stops or endangers issuing now; a Warning may later.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "failure"
)

// Finding is the result of one check.
type Finding struct {
	Level Level
	Check string
	// Text says what was found and, unless all is well, what to do.
	Text string
}

// Doctor examines an open store and the SRI that it is used with.
type Doctor struct {
	DB      *database.DB
	Tenants *tenants.Directory
	// Dir is the folder of a SQLite store.
	Dir string
	// SRI holds the base URL of each environment.
	SRI map[comprobante.Ambiente]string
	// Now is this machine's clock.
	Now func() time.Time
	// Pause is the wait before the SRI is tried again.
	Pause  time.Duration
	Report func(Finding)
}

// Run reports each finding as it is made. An error means that the store could not be read.
func (d *Doctor) Run(ctx context.Context) error {
	if err := d.checkStore(ctx); err != nil {
		return err
	}
	standings, err := store.Standings(d.DB.Read(ctx))
	if err != nil {
		return err
	}
	if len(standings) == 0 {
		d.say(Warning, "company", "there is none. Add one with `unavez company add`.")
	}
	inUse := map[comprobante.Ambiente]*store.Account{}
	for i := range standings {
		s := &standings[i]
		if i == 0 || s.Company.ID != standings[i-1].Company.ID {
			d.checkCertificate(ctx, &s.Company)
		}
		if !s.HasKey && s.Backlog == 0 {
			continue
		}
		inUse[s.Ambiente] = &s.Account
		if err := d.checkAccount(d.DB.Read(ctx), s); err != nil {
			return err
		}
	}
	if len(inUse) == 0 {
		d.say(Warning, "sri", "not tried, nor the clock against it, as no environment has an API key. Make one with `unavez key create`.")
	}
	for _, ambiente := range comprobante.Ambientes {
		if account := inUse[ambiente]; account != nil {
			d.checkSRI(ctx, account)
		}
	}
	return ctx.Err()
}

func (d *Doctor) say(level Level, check, format string, args ...any) {
	d.Report(Finding{level, check, fmt.Sprintf(format, args...)})
}
