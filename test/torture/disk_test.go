//go:build unix

package torture

import (
	"context"
	"errors"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/unavez/unavez/internal/database"
)

// fillDisk limits the size of the server's files: first so that a commit may be
// cut short halfway, then so that nothing can be written. The same process must
// serve again once there is room.
func (c client) fillDisk(ctx context.Context) (bool, error) {
	n := c.nodes[0]
	journal, err := os.Stat(filepath.Join(c.dir, database.SQLiteFile+"-wal"))
	if err != nil {
		return false, err
	}
	err = limitFileSize(n.PID(), uint64(journal.Size()+c.random.Int64N(200_000)))
	if errors.Is(err, errors.ErrUnsupported) {
		return false, nil
	}
	sleep(ctx, time.Second)
	err = errors.Join(err, limitFileSize(n.PID(), 0))

	s := c.book.open(order{company: c.shops[0], tipo: "facturas"})
	s.update(func(t *told) { t.sent[0] = true })
	// A commit written just before the limit fell may still be under way, but this request is not in it.
	if a := s.request(0).sendTo(ctx, n.URL, 0, time.Minute); a.status != http.StatusServiceUnavailable || a.header.Get("Retry-After") == "" {
		c.found.add(consistent, "with a full disk, a new sale got %d %s", a.status, a.body)
	}
	sleep(ctx, upTo(c.random, time.Second))
	err = errors.Join(err, limitFileSize(n.PID(), math.MaxUint64))
	c.post(ctx, s, 0)
	return true, err
}
