package issuing

import (
	"context"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// purgeStep is small enough to share a commit with requests and not be noticed.
const purgeStep = 200

// Purge deletes the stored answers of expired keys, a few at a time.
func (s *Service) Purge(ctx context.Context) error {
	return s.DB.WriteInSteps(ctx, func(tx *database.Tx) (bool, error) {
		purged, err := store.PurgeAnswers(tx, purgeStep)
		return purged >= purgeStep, err
	})
}
