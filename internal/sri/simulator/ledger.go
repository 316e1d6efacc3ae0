package simulator

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/sri"
)

// keptVerdicts bounds the list of a clave that is refused again and again.
const keptVerdicts = 10

// ledger is the simulated SRI's memory.
type ledger struct {
	seed maphash.Seed

	mu       sync.Mutex
	records  map[string]*record // by clave
	numbers  map[string]*record // who holds each number; nil for another system
	order    []*record          // by first submission
	arrivals []*record          // one for each submission
}

// record is all that is known of one clave. Times are Unix milliseconds.
type record struct {
	clave       string
	number      string   // see numberKey
	info        string   // infoAdicional: names and texts, each followed by NUL
	versions    []uint64 // hashes of the distinct bytes submitted
	last        packed   // the latest version, stored or returned
	verdicts    []verdict
	readyAt     int64 // until then the last verdict is EN PROCESO
	staleUntil  int64 // until then queries show only the verdicts before it
	submissions int32
	annulled    bool
}

type verdict struct {
	packed  packed
	at      int64
	refusal *sri.Message // nil if authorised
}

func (v verdict) state() string {
	if v.refusal != nil {
		return StateRefused
	}
	return StateAuthorized
}

// submission is an examined document.
type submission struct {
	doc                  *document
	packed               packed
	at                   time.Time
	processing, staleFor time.Duration
	before, after        *sri.Message // why to return it, before and after looking for duplicates
	refusal              *sri.Message // why not to authorise it
}

func newLedger() *ledger {
	return &ledger{seed: maphash.MakeSeed(), records: map[string]*record{}, numbers: map[string]*record{}}
}

func numberKey(ruc, codDoc, numero string) string { return ruc + "\x00" + codDoc + "\x00" + numero }

// submit notes a submission, and stores it or says why it is returned.
func (l *ledger) submit(sub submission) *sri.Message {
	issuer := sub.doc.Issuer
	hash := maphash.Bytes(l.seed, sub.doc.signed)
	number, info := numberKey(issuer.RUC, issuer.CodDoc, sub.doc.numero()), sub.doc.packInfo()

	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.note(issuer.Clave, hash)
	state := r.state(sub.at)
	if state == StateReturned || state == StateRefused {
		r.number, r.info, r.last = number, info, sub.packed
	}
	switch {
	case sub.before != nil:
		return sub.before
	case state == StateProcessing:
		return problem("70", "La clave de acceso %s está en procesamiento.", r.clave)
	case state == StateAuthorized || state == StateAnnulled:
		return problem("43", "")
	case l.numberIsAnothers(r):
		return problem("45", "")
	case sub.after != nil:
		return sub.after
	}
	l.decide(r, sub.at.Add(sub.processing), sub.refusal)
	// Zero means no wait, which stays true if the clock steps back.
	if sub.processing > 0 {
		r.readyAt = sub.at.Add(sub.processing).UnixMilli()
	}
	if sub.staleFor > 0 && state == StateRefused {
		r.staleUntil = sub.at.Add(sub.staleFor).UnixMilli()
	}
	return nil
}

func (l *ledger) note(clave string, hash uint64) *record {
	r := l.records[clave]
	if r == nil {
		r = &record{clave: clave}
		l.records[clave] = r
		l.order = append(l.order, r)
	}
	l.arrivals = append(l.arrivals, r)
	r.submissions++
	if !slices.Contains(r.versions, hash) {
		r.versions = append(r.versions, hash)
	}
	return r
}

func (l *ledger) numberIsAnothers(r *record) bool {
	holder, taken := l.numbers[r.number]
	return taken && holder != r
}

// decide gives the latest version its verdict. It never writes into a slice
// that look has handed out.
func (l *ledger) decide(r *record, at time.Time, refusal *sri.Message) {
	l.numbers[r.number] = r
	earlier := r.verdicts[max(0, len(r.verdicts)+1-keptVerdicts):]
	r.verdicts = append(slices.Clip(earlier), verdict{r.last, at.UnixMilli(), refusal})
	r.readyAt, r.staleUntil = 0, 0
}

func (r *record) state(now time.Time) string {
	switch {
	case len(r.verdicts) == 0:
		return StateReturned
	case r.annulled:
		return StateAnnulled
	case now.UnixMilli() < max(r.readyAt, r.staleUntil):
		return StateProcessing
	default:
		return r.verdicts[len(r.verdicts)-1].state()
	}
}

// look returns what a query sees of a clave: its verdicts, oldest first, and its
// state. If stale, it does not see a verdict that follows a refusal.
func (l *ledger) look(clave string, now time.Time, stale bool) ([]verdict, string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.records[clave]
	switch {
	case r == nil:
		return nil, ""
	case len(r.verdicts) > 1 && (stale || now.UnixMilli() < r.staleUntil):
		return r.verdicts[:len(r.verdicts)-1], StateRefused
	default:
		return r.verdicts, r.state(now)
	}
}
