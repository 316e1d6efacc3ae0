package issuing

import (
	"context"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// purgeStep is small enough to share a commit with requests and not be noticed.
const purgeStep = 200

// Purge deletes the stored answers of expired keys, a few at a time.
func (s *Service) Purge(ctx context.Context) error {
	for {
		var purged int64
		err := s.DB.Write(ctx, func(tx *database.Tx) (err error) {
			purged, err = store.PurgeAnswers(tx, purgeStep)
			return err
		})
		if err != nil || purged < purgeStep {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
