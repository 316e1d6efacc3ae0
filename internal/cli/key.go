package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

type keyCommands struct {
	Create keyCreate `cmd:"" help:"Create an API key and print its secret, once."`
	List   keyList   `cmd:"" help:"List the API keys."`
	Rotate keyRotate `cmd:"" help:"Print a new secret for a key. Retries that span the change still replay."`
	Revoke keyRevoke `cmd:"" help:"End a key for good."`
}

type keyCreate struct {
	Account accountFlags `embed:""`
	Series  seriesFlag   `placeholder:"001-001" help:"The series that the key uses when a request names none."`
}

func (c *keyCreate) Run(ctx context.Context, terminal *console) error {
	return c.Account.open(ctx, func(a admin, account *store.Account) error {
		id, secret, err := a.CreateKey(ctx, account, string(c.Series))
		if err == nil {
			terminal.note("Created %s. Its secret is shown only now:", id)
			terminal.print("%s", secret)
		}
		return err
	})
}

type keyRotate struct {
	Store storeFlags    `embed:""`
	ID    string        `arg:"" help:"The key's id, from key list."`
	Grace time.Duration `placeholder:"1h" help:"How long the old secret goes on working. By default it stops at once."`
}

func (c *keyRotate) Run(ctx context.Context, terminal *console) error {
	return c.Store.open(ctx, func(a admin) error {
		secret, err := a.RotateKey(ctx, c.ID, c.Grace)
		if err == nil {
			terminal.note("Rotated %s. Its new secret is shown only now:", c.ID)
			terminal.print("%s", secret)
		}
		return err
	})
}

type keyRevoke struct {
	Store storeFlags `embed:""`
	ID    string     `arg:"" help:"The key's id, from key list."`
}

func (c *keyRevoke) Run(ctx context.Context, terminal *console) error {
	err := c.Store.open(ctx, func(a admin) error { return a.RevokeKey(ctx, c.ID) })
	if err == nil {
		terminal.print("Revoked %s.", c.ID)
	}
	return err
}

type keyList struct {
	List listFlags `embed:""`
}

type keyRow struct {
	ID        string               `json:"id"`
	RUC       string               `json:"ruc"`
	Env       comprobante.Ambiente `json:"env"`
	Series    string               `json:"series"`
	Hint      string               `json:"hint"`
	CreatedAt time.Time            `json:"created_at"`
	Revoked   bool                 `json:"revoked"`
}

func (r keyRow) cells() []any {
	return []any{r.ID, r.RUC, r.Env, r.Series, r.Hint, r.CreatedAt.Format(time.DateOnly), r.Revoked}
}

func (c *keyList) Run(ctx context.Context, terminal *console) error {
	return list(ctx, c.List, terminal, "ID, RUC, ENV, SERIES, SECRET, CREATED, REVOKED", func(q database.Querier) (rows []keyRow, err error) {
		keys, err := store.APIKeys(q)
		for _, k := range keys {
			rows = append(rows, keyRow{
				k.PublicID, k.Account.Company.Emisor.RUC, k.Account.Ambiente, cmp.Or(k.Series, "001-001"),
				k.Hint, wire.Time(k.CreatedAt), k.RevokedAt != 0,
			})
		}
		return rows, err
	})
}
