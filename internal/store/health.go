package store

import "github.com/unavez/unavez/internal/database"

// TryWriting gives a transaction something to commit, and leaves nothing behind.
func TryWriting(tx *database.Tx) {
	InitSetting(tx, "write_check", []byte{1})
	tx.Exec(`DELETE FROM settings WHERE name = 'write_check'`)
}

// Durability is the settings of PostgreSQL that decide whether a commit lasts.
type Durability struct {
	Fsync, FullPageWrites bool
	// SynchronousCommit is the level of our own sessions, which is never off.
	SynchronousCommit string
	// SynchronousStandbys says whether any are named, and Replicas how many are connected.
	SynchronousStandbys bool
	Replicas            int64
}

// PostgresDurability reads those settings. It is for PostgreSQL only.
func PostgresDurability(q database.Querier) (*Durability, error) {
	return database.One(q, func(d *Durability) []any {
		return []any{&d.Fsync, &d.FullPageWrites, &d.SynchronousCommit, &d.SynchronousStandbys, &d.Replicas}
	}, `SELECT current_setting('fsync') = 'on', current_setting('full_page_writes') = 'on', current_setting('synchronous_commit'),
		current_setting('synchronous_standby_names') <> '', (SELECT count(*) FROM pg_stat_replication)`)
}
