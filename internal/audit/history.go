package audit

import (
	"slices"

	"github.com/unavez/unavez/internal/store"
)

// successors lists the states that may follow each. The SRI's authorisation of
// any version wins over every state but ANULADO.
var successors = map[store.Estado][]store.Estado{
	"":                 {store.Pendiente},
	store.Pendiente:    {store.EnProceso, store.Autorizado},
	store.EnProceso:    {store.Autorizado, store.Devuelto, store.NoAutorizado},
	store.Devuelto:     {store.Pendiente, store.Autorizado},
	store.NoAutorizado: {store.Pendiente, store.Autorizado},
	store.Autorizado:   {store.Anulado},
}

// checkHistory replays the events, and compares where they lead with the comprobante and its versions.
func (e *examination) checkHistory(versions []store.SummarizedVersion) {
	if !e.HistoryIsWhole() {
		e.fail("history", "some of its events are missing, or were not counted")
	}
	var estado store.Estado
	entered := map[store.Estado]int{}
	for _, event := range e.Events {
		if event.Estado == "" {
			continue
		}
		if !slices.Contains(successors[estado], event.Estado) {
			e.fail("history", "it went from %q to %q", estado, event.Estado)
		}
		estado = event.Estado
		entered[estado]++
	}
	if estado != e.Estado {
		e.fail("history", "it is %q, but its events end at %q", e.Estado, estado)
	}
	if e.Estado.WasAuthorized() != (e.AuthorizedAt != 0) {
		e.fail("history", "its time of authorisation does not fit %q", e.Estado)
	}
	// Each version starts as PENDIENTE, and becomes EN_PROCESO by being signed.
	if entered[store.Pendiente] != len(versions) {
		e.fail("history", "it has %d versions, but its events tell of %d", len(versions), entered[store.Pendiente])
	}
	if e.Version != len(versions) && !e.Estado.WasAuthorized() {
		e.fail("history", "it shows version %d, which is neither authorised nor the latest", e.Version)
	}
	for _, v := range versions {
		sent := v.Number <= entered[store.EnProceso] || v.Number == e.Version && e.Estado != store.Pendiente
		if sent && v.Signed == nil {
			e.fail("signatures", "version %d went beyond PENDIENTE and has no signature", v.Number)
		} else if !sent && v.Signed != nil {
			e.fail("history", "version %d is signed, but no event tells of it", v.Number)
		}
	}
}
