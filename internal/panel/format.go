package panel

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const day = 24 * time.Hour

var formats = template.FuncMap{
	"number": number, "money": money, "counted": counted, "shortDate": shortDate, "spans": spans,
	"instant":  wire.Time,
	"clock":    func(t time.Time) string { return t.Format("02/01/2006 15:04:05") },
	"estado":   func(e store.Estado) label { return estadoLabels[e] },
	"progress": func(e store.DeliveryState) label { return deliveryLabels[e] },
}

// label is a state as people read it.
type label struct {
	Tone tone
	Text string
}

var estadoLabels = map[store.Estado]label{
	store.Pendiente:    {wary, "Pendiente"},
	store.EnProceso:    {wary, "En proceso"},
	store.Autorizado:   {good, "Autorizado"},
	store.Devuelto:     {bad, "Devuelto"},
	store.NoAutorizado: {bad, "No autorizado"},
	store.Anulado:      {neutral, "Anulado"},
}

var deliveryLabels = map[store.DeliveryState]label{
	store.DeliveryPending:   {wary, "Pendiente"},
	store.DeliveryDone:      {good, "Entregada"},
	store.DeliveryFailed:    {bad, "Fallida"},
	store.DeliveryCancelled: {neutral, "Cancelada"},
}

// number groups digits with a thin space. Ecuador writes decimals with both the
// point and the comma, so neither can mark thousands.
func number(n int64) string { return strings.ReplaceAll(humanize.Comma(n), ",", "\u202f") }

func money(a comprobante.Amount) string {
	return fmt.Sprintf("$%s.%02d", number(int64(a/100)), int64(a%100))
}

// counted writes "1 día" or "3 días".
func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// lapse writes a duration in its largest fitting unit.
func lapse(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d\u00a0s", int(max(d, 0).Seconds()))
	case d < 2*time.Hour:
		return fmt.Sprintf("%d\u00a0min", int(d.Minutes()))
	case d < 2*day:
		return fmt.Sprintf("%d\u00a0h", int(d.Hours()))
	}
	return counted(int64(d/day), "día", "días")
}

func dateOf(t database.Time) string { return comprobante.Today(t.Time()).DayFirst() }

var months = strings.Fields("ene feb mar abr may jun jul ago sep oct nov dic")

// shortDate writes "4 ene".
func shortDate(d comprobante.Date) string {
	return fmt.Sprintf("%d %s", d.Time().Day(), months[d.Time().Month()-1])
}

// span is a stretch of advice, which is a command if it stood between backticks.
type span struct {
	Text string
	Code bool
}

func spans(text string) (all []span) {
	for i, part := range strings.Split(text, "`") {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}
