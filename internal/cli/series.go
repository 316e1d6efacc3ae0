package cli

import (
	"context"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

type seriesCommands struct {
	Set  seriesSet  `cmd:"" help:"Open a series, or confirm or advance it. It never goes backward."`
	List seriesList `cmd:"" help:"List the series, with their next numbers and holds."`
}

type seriesSet struct {
	Account accountFlags `embed:""`
	Type    tipoFlag     `required:"" placeholder:"facturas" help:"The type of comprobante, as in its route."`
	Series  seriesFlag   `required:"" placeholder:"001-001" help:"Establishment and emission point."`
	Next    int64        `required:"" placeholder:"N" help:"The first number that has never been used, here or elsewhere."`
}

func (c *seriesSet) Run(ctx context.Context, terminal *console) error {
	return c.Account.open(ctx, func(a admin, account *store.Account) error {
		err := a.SetSeries(ctx, store.SeriesKey{AccountID: account.ID, Tipo: c.Type.Tipo, Code: string(c.Series)}, c.Next)
		if err == nil {
			terminal.print("The next of %s in %s is %s-%09d.", c.Type.Route(), account.Ambiente, c.Series, c.Next)
		}
		return err
	})
}

type seriesList struct {
	List listFlags `embed:""`
}

type seriesRow struct {
	ID     string               `json:"id"`
	RUC    string               `json:"ruc"`
	Env    comprobante.Ambiente `json:"env"`
	Type   string               `json:"type"`
	Series string               `json:"series"`
	Next   int64                `json:"next"`
	Held   bool                 `json:"held"`
}

func (r seriesRow) cells() []any { return []any{r.RUC, r.Env, r.Type, r.Series, r.Next, r.Held} }

func (c *seriesList) Run(ctx context.Context, terminal *console) error {
	return list(ctx, c.List, terminal, "RUC, ENV, TYPE, SERIES, NEXT, HELD", func(q database.Querier) (rows []seriesRow, err error) {
		accounts, err := store.Accounts(q)
		for _, account := range accounts {
			all, err := store.SeriesOf(q, account.ID)
			if err != nil {
				return nil, err
			}
			for _, s := range all {
				rows = append(rows, seriesRow{account.SeriesID(&s), account.Company.Emisor.RUC, account.Ambiente, s.Tipo.Route(), s.Code, s.Next, s.Held})
			}
		}
		return rows, err
	})
}

type holdCommand struct {
	Store storeFlags `embed:""`
}

func (c *holdCommand) Run(ctx context.Context, terminal *console) error {
	return c.Store.open(ctx, func(a admin) error {
		held, err := a.Hold(ctx)
		if err == nil {
			terminal.print("%d series on hold. Find each one's last number on the SRI's portal and confirm it with `unavez series set`; `unavez series list` shows them.", held)
		}
		return err
	})
}
