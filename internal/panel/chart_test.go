package panel

import (
	"math"
	"testing"

	"github.com/unavez/unavez/internal/store"
)

func TestBarsAreTrueAndHideNothing(t *testing.T) {
	t.Parallel()
	c := newChart("2027-01-01", []store.Day{
		{Fecha: "2027-01-02", Tally: store.Tally{Issued: 1_000_000, Waiting: 300_000, Rejected: 1}},
		{Fecha: "2027-01-31", Tally: store.Tally{Issued: 1}}, // past the last bar, after a clock was set back
	})
	if c.Grid[0].Value != 1_200_000 || c.Issued != 1_000_000 || len(c.Bars) != 30 {
		t.Fatalf("the grid reaches %d for %d comprobantes in %d bars", c.Grid[0].Value, c.Issued, len(c.Bars))
	}
	shares := c.Bars[1].Shares
	if waiting, rejected := shares[1], shares[2]; waiting.Height != 25 || rejected.Height != thinnest || math.Abs(float64(rejected.Y)-100.0/6) > 0.001 {
		t.Errorf("shares: %+v", shares)
	}
}
