package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/monthend"
	"github.com/unavez/unavez/internal/store"
)

const progressEvery = 2 * time.Second

var errInterrupted = errors.New("interrupted; it is safe to run again")

func interruption(ctx context.Context) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	return nil
}

// progress shows a job over many comprobantes: its remarks and summary as
// results, and how far it has come as notes.
type progress struct {
	terminal *console
	subject  string

	mu          sync.Mutex
	done, total int64
	shown       time.Time
	results     map[comprobante.Ambiente]map[monthend.Result]int
}

func newProgress(terminal *console, subject string) *progress {
	return &progress{terminal: terminal, subject: subject, results: map[comprobante.Ambiente]map[monthend.Result]int{}}
}

func (p *progress) Expect(total int64) { p.total = total }

func (p *progress) Done(c *store.Comprobante, result monthend.Result, remark string) {
	clave := c.ParsedClave()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.results[clave.Ambiente] == nil {
		p.results[clave.Ambiente] = map[monthend.Result]int{}
	}
	p.results[clave.Ambiente][result]++
	if remark != "" {
		p.terminal.print("%s %s %s %s %s %s: %s", clave.RUC, clave.Ambiente, c.Tipo, c.Numero(), c.PublicID, result, remark)
	}
	if p.done++; time.Since(p.shown) < progressEvery {
		return
	}
	if p.shown = time.Now(); p.total > 0 {
		p.terminal.note("%d of %d…", p.done, max(p.done, p.total))
	} else {
		p.terminal.note("%d so far…", p.done)
	}
}

func (p *progress) count(result monthend.Result) (count int) {
	for _, results := range p.results {
		count += results[result]
	}
	return count
}

// finish prints the summary, an environment a line, and returns an error unless all was done.
func (p *progress) finish(ctx context.Context, err error) error {
	for _, ambiente := range slices.Sorted(maps.Keys(p.results)) {
		var counts []string
		for _, result := range slices.Sorted(maps.Keys(p.results[ambiente])) {
			counts = append(counts, fmt.Sprintf("%d %s", p.results[ambiente][result], result))
		}
		p.terminal.print("%s in %s: %s.", p.subject, ambiente, strings.Join(counts, ", "))
	}
	if err != nil {
		err = cmp.Or(interruption(ctx), err)
	} else if p.done == 0 {
		p.terminal.print("%s: none.", p.subject)
	}
	if undone := p.count(monthend.Failed) + p.count(monthend.NotAsked); undone > 0 {
		return errors.Join(err, fmt.Errorf("%d of %d could not be done; run this again once the cause is gone", undone, max(p.done, p.total)))
	}
	return err
}
