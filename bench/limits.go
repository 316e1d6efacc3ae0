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
	fsync, rsa time.Duration
	healthz    float64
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
	b.limits.rsa = median(500, func() { get(rsa.SignPKCS1v15(nil, key, crypto.SHA1, make([]byte, crypto.SHA1.Size()))) })
	report("One RSA-2048 signature", ms(b.limits.rsa), "ms", target{}, number(b.signaturesASecond())+" a second on all cores")

	signer := newSigner()
	document := []byte(`<factura id="comprobante">` + strings.Repeat("<detalle>"+strings.Repeat("x", 450)+"</detalle>", 500) + `</factura>`)
	signing := median(100, func() { get(signer.Sign(document, time.Now(), 1)) })
	report("Signing XML the size of 500 lines", ms(signing), "ms", atMost(8), ratio(ms(signing), ms(b.limits.rsa), "RSA"))

	b.withRig(sqlite, 1, func(r *rig) {
		health := r.drive(load{connections: connections, want: 200, request: func(out *bytes.Buffer, _ int) { writeGet(out, "/healthz", "Accept: */*") }})
		b.limits.healthz = health.rate()
		report("`/healthz`", health.rate(), "/s", target{}, health.latency())
	})
}

func (b *bench) signaturesASecond() float64 {
	return float64(runtime.NumCPU()) / b.limits.rsa.Seconds()
}
