package simulator

import (
	"iter"
	"slices"
	"strings"
)

// The states of a Document.
const (
	StateReturned   = "DEVUELTA" // submitted but never stored
	StateProcessing = "EN PROCESO"
	StateAuthorized = "AUTORIZADO"
	StateRefused    = "NO AUTORIZADO"
	StateAnnulled   = "ANULADO"
)

// Document is what the simulator has seen of one clave.
type Document struct {
	Clave  string `json:"clave"`
	RUC    string `json:"ruc"`
	CodDoc string `json:"cod_doc"`
	Numero string `json:"numero"` // 001-001-000000001
	State  string `json:"state"`
	// Submissions counts those that were examined, whatever the answer. One that
	// met an outage, or broke down before taking effect, is not among them.
	Submissions   int               `json:"submissions"`
	Versions      int               `json:"versions"` // distinct signed bytes among them
	InfoAdicional map[string]string `json:"info_adicional"`
}

// Documents lists every clave submitted, in order of first arrival.
func (s *Simulator) Documents() []Document { return slices.Collect(s.documents()) }

// documents takes the lock for one document at a time, so that listing a
// million holds up no call.
func (s *Simulator) documents() iter.Seq[Document] {
	return func(yield func(Document) bool) {
		l, now := s.ledger, s.now()
		l.mu.Lock()
		order := l.order
		l.mu.Unlock()
		for _, shared := range order {
			l.mu.Lock()
			r := *shared
			l.mu.Unlock()
			number := strings.Split(r.number, "\x00")
			if !yield(Document{
				Clave: r.clave, RUC: number[0], CodDoc: number[1], Numero: number[2], State: r.state(now),
				Submissions: int(r.submissions), Versions: len(r.versions), InfoAdicional: unpackInfo(r.info),
			}) {
				return
			}
		}
	}
}

// packInfo joins the additional fields with NUL, which XML cannot hold. A map
// for each document would be larger than the document.
func (d *document) packInfo() string {
	var info strings.Builder
	for _, field := range d.InfoAdicional {
		info.WriteString(field.Name + "\x00" + field.Text + "\x00")
	}
	return info.String()
}

func unpackInfo(info string) map[string]string {
	fields := map[string]string{}
	for parts := strings.Split(info, "\x00"); len(parts) > 2; parts = parts[2:] {
		fields[parts[0]] = parts[1]
	}
	return fields
}

// Submissions lists the clave of each examined submission, in order of arrival.
func (s *Simulator) Submissions() []string {
	s.ledger.mu.Lock()
	arrivals := s.ledger.arrivals
	s.ledger.mu.Unlock()
	claves := make([]string, len(arrivals))
	for i, r := range arrivals {
		claves[i] = r.clave
	}
	return claves
}

// Annul annuls an authorised clave, as its issuer would on the SRI's portal. It
// reports whether there was one.
func (s *Simulator) Annul(clave string) bool {
	l, now := s.ledger, s.now()
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.records[clave]
	if r == nil || r.state(now) != StateAuthorized {
		return false
	}
	r.annulled = true
	return true
}

// Authorize authorises, late, the last version submitted of a refused or
// returned clave. It reports whether there was one whose number is not another's.
func (s *Simulator) Authorize(clave string) bool {
	l, now := s.ledger, s.now()
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.records[clave]
	if r == nil || r.last.data == nil || l.numberIsAnothers(r) {
		return false
	}
	if state := r.state(now); state != StateRefused && state != StateReturned {
		return false
	}
	l.decide(r, now, nil)
	return true
}

// TakeNumber records that another system has used a number, written as
// 001-001-000000001, so that a document with it gets code 45.
func (s *Simulator) TakeNumber(ruc, codDoc, numero string) {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	s.ledger.numbers[numberKey(ruc, codDoc, numero)] = nil
}
