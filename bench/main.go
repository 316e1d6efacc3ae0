// Command bench drives the real unavez binary over loopback and prints each
// figure beside its target and beside the limits measured in the same run.
// It reads /proc, so it runs on Linux. The method is in docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"time"

	"github.com/unavez/unavez/test/harness"
)

// bench is one run. Its helpers end the run on any failure, through must.
type bench struct {
	ctx    context.Context
	dir    string
	binary harness.Binary
	span   time.Duration
	stored int
	// profiles is the folder for the server's CPU profiles, or "".
	profiles string
	limits   limits
}

func main() {
	b := &bench{}
	only := flag.String("only", "", "run the groups that match this regular expression, such as sqlite/accept")
	flag.DurationVar(&b.span, "span", 5*time.Second, "how long each load lasts")
	flag.IntVar(&b.stored, "stored", 1_000_000, "comprobantes that the growth group stores")
	flag.StringVar(&b.profiles, "profile", "", "write CPU and heap profiles of the server under each load into this folder")
	flag.StringVar(&b.dir, "dir", "", "a folder on the disk to measure (default: the temporary folder)")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			stop, ok := cause.(failure)
			if !ok {
				panic(cause)
			}
			err = stop.error
		}
	}()
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	wanted := get(regexp.Compile(only))
	if b.profiles != "" {
		must(os.MkdirAll(b.profiles, 0o700))
	}
	b.dir = get(os.MkdirTemp(b.dir, "unavez-bench-"))
	defer os.RemoveAll(b.dir)
	b.binary = get(harness.Build(b.ctx, b.dir, b.patches()...))

	heading("limits")
	b.measureLimits()
	for _, on := range []engine{sqlite, postgres} {
		for _, group := range []struct {
			name string
			run  func(engine)
		}{{"accept", b.accept}, {"authorise", b.authorise}, {"read", b.read}, {"sdk", b.sdks}, {"growth", b.growth}} {
			name := string(on) + "/" + group.name
			if wanted.MatchString(name) && (on == sqlite || group.name != "sdk" && group.name != "growth") {
				heading(name)
				group.run(on)
			}
		}
	}
	return nil
}

type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}
