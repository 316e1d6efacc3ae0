package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/durable"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/monthend"
	"github.com/unavez/unavez/internal/store"
)

// retryPause is how long a command first waits after a call to the SRI fails.
const retryPause = 250 * time.Millisecond

// monthFlags name a month of every account, or of fewer.
type monthFlags struct {
	Store storeFlags     `embed:""`
	Month monthend.Month `required:"" placeholder:"2027-01" help:"The month of issue: 2027-01 or 01/2027."`
	RUC   rucFlag        `name:"ruc" placeholder:"RUC" help:"Only this company (default all)."`
	Env   ambienteFlag   `placeholder:"pruebas|produccion" help:"Only this environment (default both)."`
}

func (f monthFlags) open(ctx context.Context, work func(admin, monthend.Scope) error) error {
	return f.Store.open(ctx, func(a admin) error {
		if f.RUC != "" {
			if _, err := a.FindAccount(ctx, string(f.RUC), comprobante.Ambientes[0]); err != nil {
				return err
			}
		}
		accounts, err := store.Accounts(a.db.Read(ctx))
		if err != nil {
			return err
		}
		return work(a, monthend.Scope{Month: f.Month, Accounts: slices.DeleteFunc(accounts, func(account store.Account) bool {
			return f.RUC != "" && account.Company.Emisor.RUC != string(f.RUC) || f.Env.Ambiente != "" && account.Ambiente != f.Env.Ambiente
		})})
	})
}

type resendCommand struct {
	Account accountFlags `embed:""`
	Codigo  int          `required:"" placeholder:"39" help:"The SRI's code for the rejection."`
}

func (c *resendCommand) Run(ctx context.Context, terminal *console) error {
	return c.Account.open(ctx, func(a admin, account *store.Account) error {
		job := newProgress(terminal, fmt.Sprintf("Rejected with code %d", c.Codigo))
		err := job.finish(ctx, monthend.Resend(ctx, &issuing.Service{DB: a.db}, account, strconv.Itoa(c.Codigo), job))
		if job.count(monthend.Resent) > 0 {
			terminal.note("They are queued: `unavez serve` signs and sends them, now or when it next starts.")
		}
		return err
	})
}

type reconcileCommand struct {
	Scope monthFlags `embed:""`
	SRI   sriFlags   `embed:""`
}

func (c *reconcileCommand) Run(ctx context.Context, terminal *console) error {
	config, err := c.SRI.config()
	if err != nil {
		return err
	}
	return c.Scope.open(ctx, func(a admin, scope monthend.Scope) error {
		dispatcher, err := dispatch.New(a.db, a.Directory, config)
		if err != nil {
			return err
		}
		job := newProgress(terminal, "Comprobantes of "+scope.Month.String())
		reconciler := monthend.Reconciler{DB: a.db, Dispatcher: dispatcher, Concurrency: config.Concurrency, Pause: retryPause, Listener: job}
		return job.finish(ctx, reconciler.Run(ctx, scope))
	})
}

type exportCommand struct {
	Scope        monthFlags `embed:""`
	Out          string     `placeholder:"FILE" help:"The ZIP to write, or - for standard output (default unavez-MONTH.zip)."`
	SpanishExcel bool       `help:"Write CSV with semicolons and decimal commas, for Excel in a Spanish locale."`
	Rates        ratesFlags `embed:""`
}

func (c *exportCommand) Run(ctx context.Context, terminal *console) error {
	catalog, err := c.Rates.catalog()
	if err != nil {
		return err
	}
	return c.Scope.open(ctx, func(a admin, scope monthend.Scope) error {
		// Standard output is for the ZIP or its name alone.
		job := newProgress(&console{terminal.notes, terminal.notes}, "Comprobantes of "+scope.Month.String())
		exporter := monthend.Exporter{DB: a.db, Catalog: catalog, Spanish: c.SpanishExcel, Listener: job}
		if c.Out == "-" {
			return job.finish(ctx, exporter.Run(ctx, scope, terminal.out))
		}
		path := cmp.Or(c.Out, c.defaultName())
		if err := checkReplaceable(path); err != nil {
			return err
		}
		err := durable.WriteFile(path, func(file *os.File) error { return exporter.Run(ctx, scope, file) })
		if err != nil {
			return fmt.Errorf("%s was not written: %w", path, cmp.Or(interruption(ctx), err))
		}
		terminal.print("%s", path)
		return job.finish(ctx, nil)
	})
}

// defaultName tells narrowed exports apart, so that one does not replace another.
func (c *exportCommand) defaultName() string {
	parts := []string{"unavez", c.Scope.Month.String(), string(c.Scope.RUC), string(c.Scope.Env.Ambiente)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-") + ".zip"
}

// checkReplaceable lets an export replace an earlier one, but no store, key, folder or device.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !strings.HasSuffix(strings.ToLower(path), ".zip")) {
		return fmt.Errorf("%s exists and is not a .zip file; give --out another name", path)
	}
	return err
}
