//go:build unix

package torture

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/testkit"
)

var tipos = []string{"facturas", "notas-credito", "retenciones", "notas-debito", "guias-remision", "liquidaciones-compra"}

// examples holds the members of each type's example body, less those that a sale sets.
var examples = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for _, tipo := range tipos {
		var members map[string]jsontext.Value
		text, err := os.ReadFile(testkit.Root("examples", tipo+".json"))
		if err == nil {
			err = json.Unmarshal(text, &members)
		}
		if err != nil {
			panic(err)
		}
		delete(members, "referencia")
		delete(members, "info_adicional")
		text, _ = json.Marshal(members) // they were JSON a moment ago
		all[tipo] = string(text[1 : len(text)-1])
	}
	return all
})

// partialNote credits 25.00 of the 62.40 that the example factura has at 15%, so notesThatFit do.
const (
	partialNote = `"factura_id":%q,"motivo":"Devolución","detalles":[{"codigo_principal":"MOL-02",` +
		`"descripcion":"Molino manual","cantidad":1,"precio_unitario":25,"tarifa_iva":15}]`
	notesThatFit = 2
)

// order is what a shop sends under one idempotency key. It has two bodies, 0 and 1, that conflict.
type order struct {
	company *company
	key     string
	tipo    string
	golem   bool
	// invalid spoils body 0.
	invalid bool
	// factura is the id of the one that a nota de crédito modifies, or "".
	factura string
}

func (o order) referencia(body int) string { return fmt.Sprint(o.key, "/", body) }
func (o order) spoiled(body int) bool      { return o.invalid && body == 0 }

// request carries the key in info_adicional, where the simulator shows it.
func (o order) request(body int) request {
	members := examples()[o.tipo]
	if o.factura != "" {
		members = fmt.Sprintf(partialNote, o.factura)
	}
	if o.spoiled(body) {
		members += `,"punto_emision":"ninguno"`
	}
	path := "/api/v1/"
	if o.golem {
		path = "/v1/comprobantes/"
	}
	return request{
		company: o.company, method: http.MethodPost, path: path + o.tipo, key: o.key,
		body: fmt.Sprintf(`{"referencia":%q,"info_adicional":{"Venta":%q},%s}`, o.referencia(body), o.key, members),
	}
}

// identity is what may never change in a comprobante.
type identity struct {
	ID         string `json:"id"`
	Numero     string `json:"numero"`
	Clave      string `json:"clave_acceso"`
	Key        string `json:"idempotency_key"`
	Referencia string `json:"referencia"`
}

// document is as much of a comprobante as the checks read.
type document struct {
	identity
	Estado   store.Estado `json:"estado"`
	CreadoEn time.Time    `json:"creado_en"`
	Mensajes []struct {
		Codigo string `json:"codigo"`
	} `json:"mensajes"`
}

// code is that of a refusal.
func (a answer) code() string {
	return decode[struct {
		Code string `json:"code"`
	}](a).Code
}

func (a answer) conflict() bool {
	return a.status == http.StatusConflict && (a.code() == "idempotency_conflict" || a.code() == "IDEMPOTENCIA_CUERPO_DISTINTO")
}

func (a answer) stillOpen() bool {
	return a.status == http.StatusConflict && a.code() == "IDEMPOTENCIA_EN_PROCESO"
}

// sale is an order with all that its clients have been told.
type sale struct {
	order
	mu sync.Mutex
	told
}

type told struct {
	sent, conflicted [2]bool
	// bound says that an answer tied the key to the body winner.
	bound  bool
	winner int
	// firsts counts the binding answers that were not marked as replays.
	firsts int
	// digest is of the status and body that Emitoo must repeat.
	digest [sha256.Size]byte
	// acknowledged is zero until an answer shows a comprobante.
	acknowledged identity
	authorized   bool
	// onPortal says that its state was changed at the SRI, which only consultar finds out.
	onPortal bool
}

// update changes what is known, and returns it as it was before.
func (s *sale) update(change func(*told)) told {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.told
	change(&s.told)
	return before
}

func (s *sale) known() told { return s.update(func(*told) {}) }

// hear checks the answer to a POST of one of the bodies, given what was known
// before it was sent. It returns the comprobante if the answer shows it as it is now.
func (s *sale) hear(f *findings, before told, body int, a answer) (current *document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault := func(problem string) {
		f.add(consistent, "%s, body %d: %s: %d %s", s.key, body, problem, a.status, a.body)
	}
	switch {
	case a.conflict():
		if s.conflicted[body] = true; !s.sent[1-body] {
			fault("a conflict with nothing")
		}
	case s.golem && a.stillOpen():
	case !s.admits(body, a):
		fault("an answer that the request cannot have")
	case s.golem && !a.accepted():
		if before.bound {
			fault("a refusal after an acceptance")
		}
	default:
		if problem := s.bind(before, body, a); problem != "" {
			fault(problem)
		}
		// Identical bytes need no second reading.
		if a.accepted() && (s.golem || !before.bound) {
			d := decode[document](a)
			if s.identify(f, d.identity); s.golem {
				current = &d
			}
		}
	}
	if s.bound && s.conflicted[s.winner] {
		fault("the key's own body was told of a conflict")
	}
	return current
}

func (o order) admits(body int, a answer) bool {
	switch a.status {
	case http.StatusAccepted:
		return !o.spoiled(body)
	case http.StatusCreated:
		return !o.spoiled(body) && o.golem
	case http.StatusUnprocessableEntity:
		return o.spoiled(body) || o.factura != ""
	case http.StatusPaymentRequired:
		return !o.spoiled(body) && o.company.scarce
	}
	return false
}

// bind takes an answer that ties the key to a body, and says what is wrong with it, if anything.
func (s *sale) bind(before told, body int, a answer) string {
	digest := sha256.Sum256(fmt.Append(nil, a.status, string(a.body)))
	if !s.bound {
		s.bound, s.winner, s.digest = true, body, digest
	}
	if !a.replayed() {
		s.firsts++
	}
	switch {
	case s.winner != body:
		return "both bodies were taken"
	case !a.replayed() && (before.bound || s.firsts > 1):
		return "a second first answer"
	case !s.golem && digest != s.digest:
		return "the replay differs from the first answer"
	}
	return ""
}

// identify needs s.mu.
func (s *sale) identify(f *findings, shown identity) {
	if s.acknowledged.ID == "" {
		s.acknowledged = shown
	}
	if shown != s.acknowledged || shown.Key != s.key || shown.Referencia != s.referencia(s.winner) {
		f.add(consistent, "%s was %+v and is now %+v", s.key, s.acknowledged, shown)
	}
}

// see checks a present view of the comprobante, given what was known before it was asked for.
func (s *sale) see(f *findings, before told, d document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before.acknowledged.ID != "" {
		s.identify(f, d.identity)
	}
	if before.authorized && !d.Estado.WasAuthorized() {
		f.add(staysValid, "%s was AUTORIZADO and is now %s", s.key, d.Estado)
	}
	s.authorized = s.authorized || d.Estado.WasAuthorized()
}
