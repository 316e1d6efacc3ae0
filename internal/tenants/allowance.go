package tenants

import (
	"context"
	"fmt"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

const maxCredits = 1_000_000_000_000

// AddCredits adds to an account's balance, metering it from now on, and returns the new balance.
func (d *Directory) AddCredits(ctx context.Context, accountID, credits int64) (balance int64, err error) {
	if credits < 0 || credits > maxCredits {
		return 0, fmt.Errorf("credits must be between 0 and %d", int64(maxCredits))
	}
	err = d.db.Write(ctx, func(tx *database.Tx) error {
		store.AddCredits(tx, accountID, credits)
		left, err := store.Credits(tx, accountID)
		if err == nil {
			balance = *left
		}
		return err
	})
	return balance, err
}

// StopMetering lets an account issue without credits. Its balance is written off.
func (d *Directory) StopMetering(ctx context.Context, accountID int64) error {
	return d.db.Write(ctx, func(tx *database.Tx) error { return store.StopMetering(tx, accountID) })
}

// SetSeries opens a series, or confirms or advances it, and lifts its hold.
func (d *Directory) SetSeries(ctx context.Context, key store.SeriesKey, next int64) error {
	if next < 1 || next > store.LastNumber {
		return fmt.Errorf("the next number must be between 1 and %d", store.LastNumber)
	}
	return d.db.Write(ctx, func(tx *database.Tx) error {
		store.OpenSeries(tx, key)
		series, err := store.LockSeries(tx, key)
		if err != nil {
			return err
		}
		if next < series.Next {
			return fmt.Errorf("series %s is already at %d and never goes backward: that would reuse numbers", key.Code, series.Next)
		}
		store.ConfirmSeries(tx, series, next)
		return nil
	})
}

// Hold stops issuing on every series until SetSeries confirms it, and returns how many there are.
func (d *Directory) Hold(ctx context.Context) (held int64, err error) {
	err = d.db.Write(ctx, func(tx *database.Tx) error {
		held, err = store.HoldAllSeries(tx)
		return err
	})
	return held, err
}
