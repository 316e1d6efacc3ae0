package panel

import (
	"fmt"
	"slices"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
)

const (
	chartDays = 30
	gridSteps = 4
	// barShare is how much of its day's width a bar takes.
	barShare = 0.68
	// thinnest keeps one rejection among thousands in sight.
	thinnest percent = 1.5
)

// percent is a length of the chart. With no fixed unit, the drawing fills any width and its text keeps its size.
type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// chart is a stacked bar for each day.
type chart struct {
	Issued int64
	Legend []share
	// Grid runs from the top down.
	Grid []gridLine
	Bars []bar
}

type gridLine struct {
	Y     percent
	Value int64
}

type bar struct {
	Fecha            comprobante.Date
	X, Width, Middle percent
	Dated            bool
	Shares           []share
}

// share is the comprobantes that stand one way. Y and Height place it in a bar.
type share struct {
	Tone         tone
	Name, Filter string
	Count        int64
	Y, Height    percent
}

func sharesOf(t store.Tally) []share {
	return []share{
		{Tone: good, Name: "Autorizados", Filter: string(store.Autorizado), Count: t.Authorized()},
		{Tone: wary, Name: "En cola", Filter: waitingFilter, Count: t.Waiting},
		{Tone: bad, Name: "Rechazados", Filter: rejectedFilter, Count: t.Rejected},
		{Tone: neutral, Name: "Anulados", Filter: string(store.Anulado), Count: t.Annulled},
	}
}

func newChart(from comprobante.Date, days []store.Day) chart {
	c := chart{Legend: sharesOf(store.Tally{})}
	tallies := map[comprobante.Date]store.Tally{}
	var busiest int64
	for _, d := range days {
		tallies[d.Fecha], busiest = d.Tally, max(busiest, d.Issued)
	}
	step := gridStep(busiest)
	for i := range int64(gridSteps + 1) {
		c.Grid = append(c.Grid, gridLine{percent(i) * 100 / gridSteps, step * (gridSteps - i)})
	}
	const slot = percent(100) / chartDays
	for i := range chartDays {
		b := bar{Fecha: from.AddDays(i), Width: slot * barShare, Middle: slot * (percent(i) + 0.5), Dated: (chartDays-1-i)%7 == 0}
		b.X, b.Shares = b.Middle-b.Width/2, stack(sharesOf(tallies[b.Fecha]), step*gridSteps)
		for j, s := range b.Shares {
			c.Legend[j].Count += s.Count
			c.Issued += s.Count
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

// stack piles shares from the bottom up. What the thin ones gain comes off the
// thickest, so that the bar's top stays true.
func stack(shares []share, top int64) []share {
	var gained percent
	for i, s := range shares {
		if s.Count > 0 {
			exact := percent(s.Count) * 100 / percent(top)
			shares[i].Height = max(exact, thinnest)
			gained += shares[i].Height - exact
		}
	}
	thickest := slices.MaxFunc(shares, func(a, b share) int { return int(a.Count - b.Count) })
	y := percent(100)
	for i, s := range shares {
		if s == thickest && s.Count > 0 {
			shares[i].Height = max(s.Height-gained, thinnest)
		}
		y -= shares[i].Height
		shares[i].Y = y
	}
	return shares
}

// gridStep is the smallest round number whose grid holds the busiest day.
func gridStep(busiest int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, digit := range []int64{1, 2, 3, 5} {
			if digit*scale*gridSteps >= busiest {
				return digit * scale
			}
		}
	}
}
