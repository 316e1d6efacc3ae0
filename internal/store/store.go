// Package store holds the SQL of the product, a file for each group of tables.
// Its functions take a database.Querier to read or a *database.Tx to write, so
// the caller decides what commits together.
//
// Transactions lock in one order: idempotency key, modified factura, the
// comprobante itself (or the one it replaces), its outbox row, series, credits.
package store

import (
	"encoding/base32"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
)

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewPublicID returns an id such as cmp_06gx…. Later ids sort after earlier
// ones, which keeps their index cheap to grow.
func NewPublicID(prefix string) string {
	id := uuid.Must(uuid.NewV7())
	return prefix + "_" + idEncoding.EncodeToString(id[:])
}

// jsonColumn scans JSON text into a value. Empty text leaves the value as it is.
type jsonColumn struct{ into any }

func (c jsonColumn) Scan(source any) error {
	text, ok := source.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds a %T", source)
	}
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), c.into)
}

// jsonText encodes one of our own types, which cannot fail.
func jsonText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
