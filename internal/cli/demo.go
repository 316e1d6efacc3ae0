package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/xades"
)

const (
	demoRUC     = "1799999999001"
	demoName    = "TIENDA DE DEMOSTRACIÓN S.A."
	demoCredits = 1_000_000
)

type demoCommand struct {
	Listen   string              `default:"127.0.0.1:8080" help:"Address to listen on."`
	Data     string              `placeholder:"DIR" help:"Keep the demo's store here. By default it is in a temporary folder, removed at the end."`
	Database string              `placeholder:"URL" help:"Keep it in PostgreSQL instead. Needs UNAVEZ_MASTER_KEY."`
	Notify   server.NotifyConfig `embed:""`
}

func (c *demoCommand) Run(ctx context.Context, terminal *console) (err error) {
	where := storeFlags{Data: c.Data, Database: c.Database}
	if where == (storeFlags{}) {
		if where.Data, err = os.MkdirTemp("", "unavez-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(where.Data)
	}
	// Before the server starts, which would send a real store's work to the simulator.
	var sale demoSale
	if err := where.create(ctx, func(a admin) error { return setUpDemo(ctx, a, &sale) }); err != nil {
		return err
	}
	sale.sri = simulator.New(simulator.Faults{}, time.Now)
	sriURL, stopSRI, err := serveInBackground("127.0.0.1:0", sale.sri)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopSRI()) }()

	options, err := where.options()
	if err != nil {
		return err
	}
	running, err := server.Start(ctx, server.Config{
		Database: options, MasterKey: masterKey(), Listen: c.Listen, Notify: c.Notify,
		SRI:  dispatch.Config{PruebasURL: sriURL, ProduccionURL: sriURL, Concurrency: 8},
		Wait: 20 * time.Second, Catalog: comprobante.DefaultCatalog(),
		Log: slog.New(slog.NewTextHandler(terminal.notes, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return fmt.Errorf("%w (choose another address with --listen)", err)
	}
	defer func() { err = errors.Join(err, running.Close()) }()

	sale.serverURL = running.URL
	if err := sale.perform(ctx, terminal); err != nil {
		return err
	}
	terminal.print(demoInvitation, sale.secret, running.URL, sale.order+1, demoFactura, sriURL)
	<-ctx.Done()
	return nil
}

const demoInvitation = `
Your turn. Run this twice: the second answer is a replay.

curl -i %[2]s/api/v1/facturas \
  -H 'X-API-Key: %[1]s' \
  -H 'Idempotency-Key: order-%[3]d' \
  -H 'Content-Type: application/json' \
  -d '%[4]s'

API key        %[1]s
Panel          %[2]s/panel
API reference  %[2]s/docs
Simulated SRI  %[5]s

Serving until you press Ctrl+C. Nothing here reaches the real SRI.`

func setUpDemo(ctx context.Context, a admin, sale *demoSale) error {
	companies, err := store.Companies(a.db.Read(ctx))
	if err != nil {
		return err
	}
	for _, company := range companies {
		if company.Emisor.RUC != demoRUC || company.Emisor.RazonSocial != demoName {
			return errors.New("that store has a company of yours, and the demo keeps to its own; leave out --data and --database, or name an empty one")
		}
	}
	if len(companies) == 0 {
		if err := addDemoCompany(ctx, a); err != nil {
			return err
		}
	}
	account, err := a.FindAccount(ctx, demoRUC, comprobante.Pruebas)
	if err != nil {
		return err
	}
	if sale.credits, err = a.AddCredits(ctx, account.ID, demoCredits); err != nil {
		return err
	}
	// Each run on a kept store makes a sale of its own.
	keys, err := store.APIKeys(a.db.Read(ctx))
	if err != nil {
		return err
	}
	sale.order = 90210 + 10*len(keys)
	_, sale.secret, err = a.CreateKey(ctx, account, "")
	return err
}

func addDemoCompany(ctx context.Context, a admin) error {
	const password = "demo"
	now := time.Now()
	file, err := xades.SelfSigned(demoRUC, demoName, password, now.Add(-time.Hour), now.AddDate(2, 0, 0))
	if err != nil {
		return err
	}
	signer, err := xades.Open(file, password, now)
	if err != nil {
		return err
	}
	return a.AddCompany(ctx, demoRUC, tenants.CompanyChange{Signer: signer, Edit: func(e *comprobante.Emisor) {
		e.RazonSocial, e.DirMatriz, e.ObligadoContabilidad = demoName, "Av. de los Ejemplos 123, Quito", "SI"
	}})
}
