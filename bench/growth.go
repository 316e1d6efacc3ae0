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
	})
}

// compareWithEmpty takes turns with new stores, so that the machine's drift falls on both.
func (r *rig) compareWithEmpty(keys string, t traffic) {
	const turns = 3
	var empty, full float64
	for range turns {
		r.withRig(r.engine, 1, func(fresh *rig) { empty += fresh.sell("", t, 0).rate() / turns })
		full += r.sell("Accept, full, "+keys, t, 0).rate() / turns
		r.fakeAuthorisations()
	}
	report("Accept against an empty store, "+keys, 100*full/empty, "%", atLeast(80), number(full)+" and "+number(empty)+" a second, means of 3")
}

// fakeAuthorisations spares the run a million signatures: it marks what is pending
// as authorised, each with a copy of the first signature, so that sizes stay true.
func (r *rig) fakeAuthorisations() {
	r.server.Kill()
	must(r.db.Write(r.ctx, func(tx *database.Tx) error {
		tx.Exec(`INSERT INTO signatures SELECT subject_id, version, certificate_id, signed_at, envelope FROM outbox, signatures
			WHERE comprobante_id = 1 ON CONFLICT DO NOTHING`)
		tx.Exec(`UPDATE comprobantes SET estado = 'AUTORIZADO', authorized_at = created_at WHERE id IN (SELECT subject_id FROM outbox)`)
		tx.Exec(`DELETE FROM outbox`)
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
