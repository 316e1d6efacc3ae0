package cli

import (
	"context"

	"github.com/unavez/unavez/internal/store"
)

type creditsCommands struct {
	Add       creditsAdd       `cmd:"" help:"Add credits. From the first add, each comprobante uses one."`
	Unlimited creditsUnlimited `cmd:"" help:"Stop counting credits, and drop those left."`
}

type creditsAdd struct {
	Account accountFlags `embed:""`
	Credits int64        `arg:"" help:"How many."`
}

func (c *creditsAdd) Run(ctx context.Context, terminal *console) error {
	return c.Account.open(ctx, func(a admin, account *store.Account) error {
		balance, err := a.AddCredits(ctx, account.ID, c.Credits)
		if err == nil {
			terminal.print("%s has %d credits in %s.", c.Account.RUC, balance, account.Ambiente)
		}
		return err
	})
}

type creditsUnlimited struct {
	Account accountFlags `embed:""`
}

func (c *creditsUnlimited) Run(ctx context.Context, terminal *console) error {
	return c.Account.open(ctx, func(a admin, account *store.Account) error {
		err := a.StopMetering(ctx, account.ID)
		if err == nil {
			terminal.print("%s is unmetered in %s.", c.Account.RUC, account.Ambiente)
		}
		return err
	})
}
