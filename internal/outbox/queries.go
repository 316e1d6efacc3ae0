package outbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/unavez/unavez/internal/database"
)

// leaseFor is how long a dead server's lanes wait for another to take them.
const leaseFor = 15 * time.Second

// dueLanes steps from lane to lane through the index, so that its cost does not
// grow with the backlog.
func dueLanes(q database.Querier, holder int64, now database.Time) ([]string, error) {
	return database.Values[string](q, `WITH RECURSIVE lanes (name) AS (
			SELECT min(lane) FROM outbox
			UNION ALL
			SELECT (SELECT min(lane) FROM outbox WHERE lane > name) FROM lanes WHERE name IS NOT NULL
		)
		SELECT name FROM lanes WHERE (SELECT min(due_at) FROM outbox WHERE lane = name) <= ?
		AND NOT EXISTS (SELECT 1 FROM leases WHERE lane = name AND holder <> ? AND expires_at BETWEEN ? AND ?)`,
		now, holder, now, now.Add(2*leaseFor))
}

// dueJobs returns up to limit retries and as many fresh jobs, so that neither starves the other.
func dueJobs(q database.Querier, lane Lane, now database.Time, limit int) ([]Job, error) {
	const page = `SELECT * FROM (SELECT subject_id, progress, fence, due_at = 0 AS fresh FROM outbox
		WHERE lane = ? AND due_at BETWEEN ? AND ? ORDER BY due_at, subject_id LIMIT ?) AS page`
	jobs, err := database.All(q, func(j *Job) []any {
		j.Lane = lane
		return []any{&j.Subject, &j.Progress, &j.fence, &j.fresh}
	}, page+` UNION ALL `+page, lane.String(), 1, now, limit, lane.String(), 0, 0, limit)
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Subject, b.Subject) })
	return jobs, err
}

// lease takes or renews a lane. A lease that ends too far ahead was taken before
// the clock was set back, and counts as expired.
func lease(ctx context.Context, db *database.DB, lane Lane, holder int64) (held bool, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		now := tx.Now()
		changed, err := tx.Change(`INSERT INTO leases (lane, holder, expires_at) VALUES (?, ?, ?)
			ON CONFLICT (lane) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
			WHERE leases.holder = excluded.holder OR leases.expires_at NOT BETWEEN ? AND ?`,
			lane.String(), holder, now.Add(leaseFor), now, now.Add(2*leaseFor))
		held = changed == 1
		return err
	})
	return held && err == nil, err
}

func release(ctx context.Context, db *database.DB, lane Lane, holder int64) error {
	return db.Write(ctx, func(tx *database.Tx) error {
		tx.Exec(`DELETE FROM leases WHERE lane = ? AND holder = ?`, lane.String(), holder)
		return nil
	})
}

// rewind makes due the jobs that were put off before the clock was set back,
// which would otherwise wait for it to catch up.
func rewind(ctx context.Context, db *database.DB) error {
	const early = `scheduled_at > ?`
	now := db.Now()
	found, err := database.Values[int64](db.Read(ctx), `SELECT subject_id FROM outbox WHERE `+early+` LIMIT 1`, now.Add(time.Second))
	if err != nil || len(found) == 0 {
		return err
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		tx.Exec(`UPDATE outbox SET due_at = ?, scheduled_at = ? WHERE `+early, now, now, now.Add(time.Second))
		return nil
	})
}
