//go:build unix

package torture

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/durable"
	"github.com/unavez/unavez/test/harness"
)

// clockVariable names a file that holds how far off the clock of a movableClock build is.
const clockVariable = "TORTURE_CLOCK"

var movableClock = []harness.Patch{
	{File: "internal/database/time.go", Old: `"math"`, New: `"math"; "os"`},
	{File: "internal/database/time.go", Old: `func wallClock() time.Time { return time.Now() }`, New: `func wallClock() time.Time {
		text, _ := os.ReadFile(os.Getenv("` + clockVariable + `"))
		offset, _ := time.ParseDuration(string(text))
		return time.Now().Add(offset).Round(0)
	}`},
}

func (r *rig) clockFile() string { return filepath.Join(r.dir, "clock") }

// jumps sets every server's clock off by each offset in turn.
func jumps(offsets ...time.Duration) fault {
	return fault{"clock jumps", len(offsets), 0.7, func(c client, ctx context.Context) (bool, error) {
		err := durable.WriteFile(c.clockFile(), func(file *os.File) error {
			_, err := file.WriteString(offsets[0].String())
			return err
		})
		offsets = offsets[1:]
		sleep(ctx, time.Second)
		return true, err
	}}
}

func TestAClockThatJumps(t *testing.T) {
	onBoth(t, func(t *testing.T, e engine) {
		// A lone server has only its own clock, by which keys do expire after 24 hours.
		// Servers on PostgreSQL use the database's, whatever theirs say.
		jump := map[engine]time.Duration{sqlite: 11 * time.Hour, postgres: 1000 * time.Hour}[e]
		// The small jumps at the end also save time: each makes due the work that, seeming hours old, is polled slowly.
		faults := []fault{jumps(jump, -jump, jump, 0, 5*time.Minute, -5*time.Minute, 5*time.Minute, 0), kills(2)}
		r, documents := torture(t, e, build(t, movableClock...), plan{*seedFlag, 1500, [][]fault{faults}, patience})
		r.mustHold(documents)

		misdated := slices.ContainsFunc(documents, func(d document) bool { return time.Since(d.CreadoEn).Abs() > time.Hour })
		if misdated != (e == sqlite) {
			t.Errorf("some comprobante is dated by a server's wrong clock: %v", misdated)
		}
	})
}
