package main

import (
	"bytes"
	"fmt"
	"time"
)

var usual = traffic{lines: 3}

// goal is the target on each engine.
func (r *rig) goal(onSQLite, onPostgres target) target {
	if r.engine == postgres {
		return onPostgres
	}
	return onSQLite
}

func (r *rig) accepts(name string, t traffic, goal target) result {
	accepted := r.sell(name, t, 0)
	report(name, accepted.rate(), "/s", goal, accepted.latency(), ratio(accepted.rate(), 1/r.limits.fsync.Seconds(), "fsyncs"))
	return accepted
}

func (b *bench) accept(on engine) {
	b.withRig(on, 1, func(r *rig) {
		accepted := r.accepts("Accept, 3 lines", usual, r.goal(atLeast(4600), atLeast(700)))
		report("Its p99", accepted.percentile(0.99), "ms", r.goal(atMost(25), target{}))
		signed := r.count(`SELECT count(*) FROM signatures`) - 1
		report("Signed meanwhile", float64(signed)/accepted.took.Seconds(), "/s", target{})
		replayed := r.replay(len(accepted.timings) / 2)
		report("Replay, with that backlog", replayed.rate(), "/s", r.goal(atLeast(15_000), target{}),
			replayed.latency(), ratio(replayed.rate(), b.limits.healthz, "`/healthz`"))
		report("Peak memory", r.peakMiB(), "MiB", atMost(100))
	})
	b.withRig(on, 1, func(r *rig) { r.accepts("Accept, 1 line", traffic{lines: 1}, target{}) })
	b.withRig(on, 1, func(r *rig) {
		r.accepts("Accept, 500 lines", traffic{lines: 500}, target{})
		report("Its peak memory", r.peakMiB(), "MiB", atMost(100))
	})
	b.withRig(on, 1000, func(r *rig) {
		r.accepts("Accept, 1,000 companies and series", usual, r.goal(target{}, atLeast(1500)))
		report("Its peak memory", r.peakMiB(), "MiB", atMost(100))
	})
	b.withRig(on, 1, (*rig).overload)
}

// replay sends the first count sales again and again. Like a client that retries, it has their bytes at hand.
func (r *rig) replay(count int) result {
	requests := make([]bytes.Buffer, count)
	for n := range requests {
		r.post(&requests[n], usual, sale(n))
	}
	return r.drive(load{name: "Replay", connections: connections, want: 202, request: func(out *bytes.Buffer, n int) {
		out.Write(requests[n%count].Bytes())
	}})
}

// overload has more clients than the server has room for, and none heeds Retry-After.
func (r *rig) overload() {
	const crowd = 2000
	before := r.sold
	flood := r.drive(load{name: "Overload", connections: crowd, want: 202, overloads: true, request: func(out *bytes.Buffer, n int) {
		r.post(out, usual, sale(before+n))
	}})
	if stored := r.count(`SELECT count(*) FROM comprobantes`) - before; stored != len(flood.timings) {
		must(fmt.Errorf("%d sales were accepted and %d stored", len(flood.timings), stored))
	}
	report("Accept, overloaded by "+thousands(crowd)+" connections", flood.rate(), "/s", target{}, flood.latency())
	if len(flood.refused) > 0 {
		report("Refused meanwhile, with 503", float64(len(flood.refused))/flood.took.Seconds(), "/s", target{}, flood.refused.latency())
	}
	report("Its peak memory", r.peakMiB(), "MiB", target{})
}

// authorises times count sales from the first POST to the last authorisation.
func (r *rig) authorises(name string, t traffic, count int, goal target) (cpuEach, signature time.Duration) {
	defer r.profile(name)()
	start, cpu := time.Now(), r.cpu()
	var rate float64
	signature = r.rsaDuring(func() {
		r.sell("", t, count)
		rate = float64(count) / r.drain().Sub(start).Seconds()
	})
	report(name, rate, "/s", goal, ratio(rate, onAllCores(signature), "RSA on all cores"))
	return (r.cpu() - cpu) / time.Duration(count), signature
}

func (b *bench) authorise(on engine) {
	count := int(b.span.Seconds() * 1000)
	b.withRig(on, 1, func(r *rig) {
		cpu, signature := r.authorises("Authorised, end to end", usual, count, r.goal(atLeast(600), target{}))
		report("Server CPU for each", ms(cpu), "ms", r.goal(atMost(2*ms(signature)), target{}),
			ratio(ms(cpu), ms(signature), "RSA, which took "+number(ms(signature))+" ms meanwhile"))
		waited := r.sell("Golem", traffic{lines: 3, golem: true}, 0)
		report("Golem POST that waits for the SRI", waited.rate(), "/s", target{}, waited.latency())
		r.authorises("Authorised, 500 lines", traffic{lines: 500}, count/10, target{})
	})
	b.withRig(on, 1000, func(r *rig) {
		r.authorises("Authorised, 1,000 companies", usual, count, r.goal(atLeast(600), target{}))
	})
	// One company is held to --sri-concurrency: 8 documents in each two calls, or 20 a second.
	b.withRig(on, 1, func(r *rig) { r.authorises("Authorised, SRI at 200 ms a call", usual, count/50, target{}) }, "--latency", "200ms")
	b.withRig(on, 1000, func(r *rig) {
		r.authorises("The same, 1,000 companies", usual, count, target{})
		report("Its peak memory", r.peakMiB(), "MiB", atMost(100))
	}, "--latency", "200ms")
}
