package doctor

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// SQLite's journal alone may take 64 MiB.
const (
	leastDisk = 128 << 20
	lowDisk   = 1 << 30
)

func (d *Doctor) checkStore(ctx context.Context) error {
	err := d.DB.Write(ctx, func(tx *database.Tx) error {
		store.TryWriting(tx)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		d.say(Failure, "store", "opens but cannot be written: %v. Check its permissions and free space, and that it is not a read-only replica.", err)
	default:
		d.say(OK, "store", "opens with this master key and can be written.")
	}
	if !d.DB.Shared() {
		d.checkDisk(freeSpace(d.Dir))
		return nil
	}
	durability, err := store.PostgresDurability(d.DB.Read(ctx))
	if err == nil {
		d.checkDurability(durability)
		d.checkDatabaseClock()
	}
	return err
}

func (d *Doctor) checkDisk(free uint64, err error) {
	if err != nil {
		d.say(Warning, "disk", "its free space is unknown: %v. Check it by hand.", err)
		return
	}
	level, advice := OK, ""
	if free < lowDisk {
		level, advice = Warning, " Make room: on a full disk nothing can be issued."
	}
	if free < leastDisk {
		level = Failure
	}
	d.say(level, "disk", "%s free in %s.%s", humanize.IBytes(free), d.Dir, advice)
}

func (d *Doctor) checkDurability(p *store.Durability) {
	switch {
	case !p.Fsync:
		d.say(Failure, "postgres", "fsync is off, so a power cut may lose issued numbers. Set fsync = on.")
	case !p.FullPageWrites:
		d.say(Warning, "postgres", "full_page_writes is off, so a power cut may damage the store. Turn it on, unless the file system never tears a page.")
	default:
		d.say(OK, "postgres", "fsync and full_page_writes are on.")
	}
	switch {
	case p.SynchronousStandbys && p.SynchronousCommit != "local":
		d.say(OK, "postgres", "commits wait for a standby (synchronous_commit = %s).", p.SynchronousCommit)
	case p.Replicas > 0 || p.SynchronousStandbys:
		d.say(Warning, "postgres", "commits wait for no standby, so a failover may lose issued numbers. "+
			"Set synchronous_standby_names and synchronous_commit = on, or run `unavez hold` after each failover.")
	default:
		d.say(OK, "postgres", "commits wait for its disk (synchronous_commit = %s), and it has no standby.", p.SynchronousCommit)
	}
}

func (d *Doctor) checkDatabaseClock() {
	if skew := d.Now().Sub(d.DB.Now().Time()).Abs(); skew > noticeableSkew {
		d.say(Warning, "clock", "this machine and PostgreSQL, whose clock dates comprobantes, differ by %s. Turn on NTP on both.", skew.Round(time.Second))
	} else {
		d.say(OK, "clock", "this machine agrees with PostgreSQL.")
	}
}
