package main

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/database"
)

// growth fills a store through the API while the SRI is down. The last tenth is
// then really signed and sent.
func (b *bench) growth(on engine) {
	b.withRig(on, 1, func(r *rig) {
		backlog := b.stored / 10
		r.setSRIDown(true)
		r.sell("", usual, b.stored-backlog)
		r.fakeAuthorisations()
		r.sell("", usual, backlog)
		r.times([]lookup{{"Panel: overview, with a backlog of " + thousands(backlog), func() string { return "/panel" }, 50}})
		r.setSRIDown(false)
		must(r.server.Restart(b.ctx))
		back := time.Now()
		report("Draining that backlog", float64(backlog)/r.drain().Sub(back).Seconds(), "/s", atLeast(600))
		report("Its peak memory", r.peakMiB(), "MiB", atMost(100))

		start := time.Now()
		must(r.server.Restart(b.ctx))
		report("Start-up after a kill, with "+thousands(b.stored)+" stored", ms(time.Since(start)), "ms", atMost(1000))
		r.times(r.lookups())
		r.compareWithEmpty("order ids as keys", traffic{lines: 3, orderKeys: true})
		r.compareWithEmpty("random keys", usual)
		r.purge()
	})
}

// purge expires every stored answer at once, and sells while the server deletes them.
func (r *rig) purge() {
	const answers = `SELECT count(*) FROM replies WHERE expires_at = 1`
	calm := r.sell("", usual, 0)
	r.whileStopped(`UPDATE replies SET expires_at = 1`)
	start, expired := time.Now(), r.count(answers)
	purging := r.sell("Accept, purging", usual, 0)
	purged := float64(expired-r.count(answers)) / time.Since(start).Seconds()
	report("Accept while all stored answers are purged", purging.rate(), "/s", target{},
		purging.latency(), "just before, "+number(calm.rate())+" a second, "+calm.latency())
	report("Its slowest request", purging.percentile(1), "ms", target{}, "just before, "+number(calm.percentile(1))+" ms")
	report("Purged meanwhile", purged, "/s", target{})
}

// compareWithEmpty takes turns with new stores, so that the machine's drift falls on both.
func (r *rig) compareWithEmpty(keys string, t traffic) {
	const turns = 8
	var empty, full float64
	for range turns {
		r.withRig(r.engine, 1, func(fresh *rig) { empty += fresh.sell("", t, 0).rate() / turns })
		full += r.sell("Accept, full, "+keys, t, 0).rate() / turns
		r.fakeAuthorisations()
	}
	report("Accept against an empty store, "+keys, 100*full/empty, "%", atLeast(80), number(full)+" and "+number(empty)+" a second, means of "+strconv.Itoa(turns))
}

// fakeAuthorisations spares the run a million signatures: it marks what is pending
// as authorised, each with a copy of the first signature, so that sizes stay true.
func (r *rig) fakeAuthorisations() {
	r.whileStopped(`INSERT INTO signatures SELECT subject_id, version, certificate_id, signed_at, envelope FROM outbox, signatures
		WHERE comprobante_id = 1 ON CONFLICT DO NOTHING`,
		`UPDATE comprobantes SET estado = 'AUTORIZADO', authorized_at = created_at WHERE id IN (SELECT subject_id FROM outbox)`,
		`DELETE FROM outbox`)
}

// whileStopped changes the store behind the server's back.
func (r *rig) whileStopped(statements ...string) {
	r.server.Kill()
	must(r.db.Write(r.ctx, func(tx *database.Tx) error {
		for _, statement := range statements {
			tx.Exec(statement)
		}
		return nil
	}))
	must(r.server.Restart(r.ctx))
}

func (r *rig) setSRIDown(down bool) {
	request := get(http.NewRequestWithContext(r.ctx, http.MethodPut, r.sri.URL+"/simulator/down", strings.NewReader(strconv.FormatBool(down))))
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(err)
	must(response.Body.Close())
}
