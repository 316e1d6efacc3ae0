package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/doctor"
)

type doctorCommand struct {
	Store storeFlags `embed:""`
	SRI   sriFlags   `embed:""`
}

func (c *doctorCommand) Run(ctx context.Context, terminal *console) error {
	levels := map[doctor.Level]int{}
	report := func(f doctor.Finding) {
		levels[f.Level]++
		terminal.print("%-8s %-12s %s", f.Level, f.Check, f.Text)
	}
	err := c.Store.open(ctx, func(a admin) error {
		options, _ := c.Store.options() // the store opened with them
		return (&doctor.Doctor{
			DB: a.db, Tenants: a.Directory, Dir: options.Dir, Now: time.Now, Pause: retryPause, Report: report,
			SRI: map[comprobante.Ambiente]string{comprobante.Pruebas: c.SRI.Pruebas, comprobante.Produccion: c.SRI.Produccion},
		}).Run(ctx)
	})
	if ctx.Err() != nil {
		return errInterrupted
	}
	if err != nil {
		report(doctor.Finding{Level: doctor.Failure, Check: "store", Text: fmt.Sprintf("%v. Nothing else can be checked until it opens.", err)})
	}
	if levels[doctor.Failure] > 0 {
		return fmt.Errorf("failures: %d; warnings: %d", levels[doctor.Failure], levels[doctor.Warning])
	}
	terminal.note("No failure. Warnings: %d.", levels[doctor.Warning])
	return nil
}
