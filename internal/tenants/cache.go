package tenants

import (
	"context"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// trustFor is how long a server goes on using what it has read, and so how soon
// a command run in another process reaches it.
const trustFor = time.Second

// cache holds the keys and accounts read at one revision of the store's tenants.
// One small query a second keeps it true, however many companies there are.
type cache struct {
	revision int64
	checked  database.Time
	entries  *sync.Map
}

// cached keeps only what was found, so wrong secrets cannot fill the cache.
func cached[V any](ctx context.Context, d *Directory, key any, load func(database.Querier) (*V, error)) (*V, error) {
	current := d.cache.Load()
	if now := d.db.Now(); current == nil || now.Sub(current.checked).Abs() >= trustFor {
		revision, err := store.TenantsRevision(d.db.Read(ctx))
		if err != nil {
			return nil, err
		}
		renewed := &cache{revision, now, new(sync.Map)}
		if current != nil && current.revision == revision {
			renewed.entries = current.entries
		}
		d.cache.CompareAndSwap(current, renewed)
		current = renewed
	}
	if known, ok := current.entries.Load(key); ok {
		return known.(*V), nil
	}
	value, err := load(d.db.Read(ctx))
	if err == nil {
		current.entries.Store(key, value)
	}
	return value, err
}

// change runs a transaction on companies or keys. This process sees it at once.
func (d *Directory) change(ctx context.Context, run func(*database.Tx) error) error {
	defer d.cache.Store(&cache{entries: new(sync.Map)})
	return d.db.Write(ctx, func(tx *database.Tx) error {
		if err := run(tx); err != nil {
			return err
		}
		store.ReviseTenants(tx)
		return nil
	})
}
