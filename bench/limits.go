package main

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// limits are what no server on this machine could beat.
type limits struct {
	fsync   time.Duration
	healthz float64
	// sign makes one bare RSA signature.
	sign func()
}

func median(times int, work func()) time.Duration {
	took := make([]time.Duration, times)
	for i := range took {
		start := time.Now()
		work()
		took[i] = time.Since(start)
	}
	slices.Sort(took)
	return took[times/2]
}

func (b *bench) measureLimits() {
	file := get(os.Create(filepath.Join(b.dir, "fsync")))
	defer file.Close()
	b.limits.fsync = median(500, func() {
		get(file.Write(make([]byte, 4096)))
		must(file.Sync())
	})
	report("Append 4 KiB and fsync", ms(b.limits.fsync), "ms", target{})

	key := get(rsa.GenerateKey(rand.Reader, 2048))
	b.limits.sign = func() { get(rsa.SignPKCS1v15(nil, key, crypto.SHA1, make([]byte, crypto.SHA1.Size()))) }
	bare := median(500, b.limits.sign)
	report("One RSA-2048 signature", ms(bare), "ms", target{}, number(onAllCores(bare))+" a second on all cores")

	signer := newSigner()
	document := []byte(`<factura id="comprobante">` + strings.Repeat("<detalle>"+strings.Repeat("x", 450)+"</detalle>", 500) + `</factura>`)
	signing := median(100, func() { get(signer.Sign(document, time.Now(), 1)) })
	report("Signing XML the size of 500 lines", ms(signing), "ms", atMost(8), ratio(ms(signing), ms(bare), "RSA"))

	b.withRig(sqlite, 1, func(r *rig) {
		health := r.drive(load{connections: connections, want: 200, request: func(out *bytes.Buffer, _ int) { writeGet(out, "/healthz", "Accept: */*") }})
		b.limits.healthz = health.rate()
		report("`/healthz`", health.rate(), "/s", target{}, health.latency())
	})
}

// rsaDuring times a signature twenty times a second while work runs, and returns the
// median. A virtual machine's speed can change by half within seconds.
func (b *bench) rsaDuring(work func()) time.Duration {
	done, sampled := make(chan struct{}), make(chan timings, 1)
	go func() {
		for took, ticks := timings(nil), time.Tick(50*time.Millisecond); ; {
			took = append(took, median(1, b.limits.sign))
			select {
			case <-ticks:
			case <-done:
				sampled <- took
				return
			}
		}
	}()
	func() {
		defer close(done)
		work()
	}()
	took := slices.Sorted(slices.Values(<-sampled))
	return took[len(took)/2]
}

// onAllCores is how many signatures a second the machine could make.
func onAllCores(signature time.Duration) float64 {
	return float64(runtime.NumCPU()) / signature.Seconds()
}
