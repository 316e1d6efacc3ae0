package main

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// growth fills a store through the API, in ten outages of the SRI, so that every
// stored comprobante is really signed and authorised.
func (b *bench) growth(on engine) {
	b.withRig(on, 1, func(r *rig) {
		const rounds = 10
		var drained, peak float64
		for range rounds {
			must(r.sri.Restart(b.ctx)) // it keeps all it sees in memory
			r.setSRIDown(true)
			r.sell("", usual, b.stored/rounds)
			must(r.server.Restart(b.ctx))
			start := time.Now()
			r.setSRIDown(false)
			drained += float64(b.stored/rounds) / r.drain().Sub(start).Seconds() / rounds
			peak = max(peak, r.peakMiB())
		}
		report("Draining a backlog of "+thousands(b.stored/rounds), drained, "/s", atLeast(600), "mean of 10")
		report("Its peak memory", peak, "MiB", atMost(100))

		start := time.Now()
		must(r.server.Restart(b.ctx))
		report("Start-up after a kill, with "+thousands(b.stored)+" stored", ms(time.Since(start)), "ms", atMost(1000))
		r.times(r.lookups())
		r.compareWithEmpty()
		r.reportSize()
	})
}

// compareWithEmpty takes turns with new stores, so that the machine's drift falls on both.
func (r *rig) compareWithEmpty() {
	const turns = 3
	var empty, full float64
	for range turns {
		r.withRig(r.engine, 1, func(fresh *rig) { empty += fresh.sell("", usual, 0).rate() / turns })
		full += r.sell("Accept, full", usual, 0).rate() / turns
		r.drain()
	}
	report("Accept, against an empty store", 100*full/empty, "%", atLeast(80), number(full)+" and "+number(empty)+" a second, means of 3")
}

func (r *rig) setSRIDown(down bool) {
	request := get(http.NewRequestWithContext(r.ctx, http.MethodPut, r.sri.URL+"/simulator/down", strings.NewReader(strconv.FormatBool(down))))
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(err)
	must(response.Body.Close())
}
