package store

import (
	"errors"
	"fmt"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// Dossier is all that is stored of one comprobante, damaged or not. Its methods
// do the decoding, so that it can be spread over several cores.
type Dossier struct {
	// Comprobante lacks its Summary and Mensajes until Decode is called.
	Comprobante
	// Referencia and Identificacion are the copies that searches use.
	Referencia, Identificacion string
	Events                     []Event
	// Reply is the stored first answer, or nil. OwesReply says that a live key would replay it.
	Reply     []byte
	OwesReply bool

	mensajes  string
	positions []int
	versions  []packedVersion
	summaries []string
}

// SummarizedVersion is a version with the summary that was stored beside it.
type SummarizedVersion struct {
	Version
	Summary comprobante.Summary
}

// Decode unpacks the comprobante's versions, which it checks are numbered from 1
// and include the one shown.
func (d *Dossier) Decode() ([]SummarizedVersion, error) {
	versions := make([]SummarizedVersion, len(d.versions))
	for i, packed := range d.versions {
		if packed.number != i+1 {
			return nil, fmt.Errorf("version %d is missing", i+1)
		}
		var err error
		if versions[i].Version, err = packed.unpack(); err != nil {
			return nil, err
		}
		if err := (jsonColumn{&versions[i].Summary}).Scan(d.summaries[i]); err != nil {
			return nil, fmt.Errorf("the summary of version %d is damaged: %w", i+1, err)
		}
	}
	if d.Version < 1 || d.Version > len(versions) {
		return nil, fmt.Errorf("version %d is missing", d.Version)
	}
	d.Summary = versions[d.Version-1].Summary
	if (jsonColumn{&d.Mensajes}).Scan(d.mensajes) != nil {
		return nil, errors.New("its messages from the SRI are damaged")
	}
	return versions, nil
}

// HistoryIsWhole reports whether the events are numbered from 1 to the last that was recorded.
func (d *Dossier) HistoryIsWhole() bool {
	count := len(d.positions)
	return count > 0 && count == d.lastEvent && d.positions[0] == 1 && d.positions[count-1] == count
}

// Dossiers reads up to limit comprobantes with ids above after, in order. Now tells which keys are live.
func Dossiers(q database.Querier, after int64, limit int, now database.Time) ([]Dossier, error) {
	page, err := database.All(q, func(d *Dossier) []any {
		return []any{
			&d.ID, &d.PublicID, &d.AccountID, &d.SeriesID, &d.Secuencial, (*string)(&d.Tipo), &d.Clave, (*string)(&d.Fecha),
			(*string)(&d.Estado), &d.Version, &d.Referencia, &d.Identificacion, &d.mensajes, (*int64)(&d.AuthorizedAt), &d.lastEvent,
			&d.Reply, &d.OwesReply,
		}
	}, `SELECT id, public_id, account_id, series_id, secuencial, tipo, clave, fecha,
			estado, version, referencia, identificacion, mensajes, authorized_at, last_event,
			(SELECT body FROM replies WHERE comprobante_id = c.id),
			0 < (SELECT count(*) FROM idempotency_keys k WHERE k.account_id = c.account_id AND k.name = c.idempotency_key
				AND k.comprobante_id = c.id AND k.scope <> 0 AND k.expires_at > ?)
		FROM comprobantes c WHERE id > ? ORDER BY id LIMIT ?`, int64(now), after, limit)
	if err != nil || len(page) == 0 {
		return nil, err
	}
	byID := make(map[int64]*Dossier, len(page))
	for i := range page {
		byID[page[i].ID] = &page[i]
	}
	first, last := page[0].ID, page[len(page)-1].ID
	if err := attachVersions(q, byID, first, last); err != nil {
		return nil, err
	}
	return page, attachEvents(q, byID, first, last)
}

func attachVersions(q database.Querier, byID map[int64]*Dossier, first, last int64) error {
	var (
		id      int64
		p       packedVersion
		summary string
	)
	return stream(q, []any{&id, &p.number, &summary, &p.document, &p.envelope, &p.keyInfo}, func() {
		if d := byID[id]; d != nil {
			d.versions, d.summaries = append(d.versions, p), append(d.summaries, summary)
		}
	}, `SELECT v.comprobante_id, v.version, v.summary, v.document,
			(SELECT envelope FROM signatures s WHERE s.comprobante_id = v.comprobante_id AND s.version = v.version),
			(SELECT key_info FROM signatures s JOIN certificates ce ON ce.id = s.certificate_id
				WHERE s.comprobante_id = v.comprobante_id AND s.version = v.version)
		FROM versions v WHERE v.comprobante_id BETWEEN ? AND ? ORDER BY v.comprobante_id, v.version`, first, last)
}

func attachEvents(q database.Querier, byID map[int64]*Dossier, first, last int64) error {
	var (
		id       int64
		position int
		estado   string
	)
	return stream(q, []any{&id, &position, &estado}, func() {
		if d := byID[id]; d != nil {
			d.Events, d.positions = append(d.Events, Event{Estado: Estado(estado)}), append(d.positions, position)
		}
	}, `SELECT comprobante_id, position, estado FROM events WHERE comprobante_id BETWEEN ? AND ? ORDER BY comprobante_id, position`, first, last)
}
