package audit

import (
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

func (a *auditor) checkNotes() error {
	for after := int64(0); ; {
		facturas, err := store.CreditedFacturas(a.q, after, pageSize)
		if len(facturas) == 0 || err != nil {
			return err
		}
		for _, after = range facturas {
			a.attempt("notes", func() error { return a.checkCap(after) })
		}
	}
}

// checkCap measures a factura's notes against it. One that the SRI authorised
// late may exceed it through no fault of the store: it did not count when the others were issued.
func (a *auditor) checkCap(facturaID int64) error {
	factura, err := database.Optional(store.ComprobanteByID(a.q, facturaID))
	if factura == nil {
		return err // a missing one is among the links' findings
	}
	notes, err := store.NotesOf(a.q, facturaID)
	if err != nil {
		return err
	}
	original := comprobante.Original{Summary: factura.Summary, Authorized: true} // it may have been annulled since
	fits := func(note *store.Comprobante) bool {
		fits := original.Admits(note.Summary) == nil
		original.Notes = append(original.Notes, note.Summary)
		return fits
	}
	var late []*store.Comprobante
	for i := range notes {
		note := &notes[i]
		if !note.Estado.Counts() {
			continue
		}
		switch isLate, err := a.authorizedLate(note); {
		case err != nil:
			return err
		case isLate:
			late = append(late, note)
		case !fits(note):
			a.report("notes", note.PublicID, "with the other notes, it credits more than factura %s", factura.PublicID)
		}
	}
	for _, note := range late {
		if !fits(note) {
			a.creditedLate = append(a.creditedLate, Duplicate{factura.PublicID, note.PublicID, CreditedLate})
		}
	}
	return nil
}

// authorizedLate reports whether the SRI authorised a version that it had rejected.
func (a *auditor) authorizedLate(c *store.Comprobante) (bool, error) {
	events, err := store.Events(a.q, c.ID)
	rejections := 0
	for _, event := range events {
		if event.Estado.Rejected() {
			rejections++
		}
	}
	// Version n exists only after n-1 rejections.
	return rejections >= c.Version, err
}
