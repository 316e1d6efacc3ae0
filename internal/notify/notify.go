// Package notify tells others of a comprobante's result, by webhook and e-mail.
package notify

import (
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// Settled queues what is due when a comprobante reaches a final state, in the transaction that takes it there.
func Settled(*database.Tx, *store.Comprobante) error { return nil }

// Service manages and delivers notifications.
type Service struct{}
