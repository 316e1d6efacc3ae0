package simulator

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Behaviour is what the simulator does with one call.
type Behaviour struct {
	breakdown func(http.ResponseWriter) // takes the place of the SOAP reply
	effect    effect
	code      string
	stores    bool // a breakdown or code 50 comes after the call has taken effect
	delay     time.Duration
}

// effect is a misbehaviour within a well-formed reply.
type effect uint8

const (
	none effect = iota
	falseZero
	inProcess
	staleRefusal
	busy
	internal
	returnAlways
	returnIfNew // a document that the SRI holds still gets its 43 or 70
	reject
)

// Behaviours of any service. Those that fail store nothing, except Drop; see
// AfterStoring.
var (
	Normal   = Behaviour{}
	Reset    = Behaviour{breakdown: reset}
	Drop     = AfterStoring(Reset)
	Redirect = Behaviour{breakdown: redirect}
	Fault    = Behaviour{breakdown: serverFault}
	HTML     = Behaviour{breakdown: errorPage}
	Empty    = Behaviour{breakdown: func(http.ResponseWriter) {}}
)

// Behaviours of some services only.
var (
	// Busy stores the document and answers code 70. For Reception.
	Busy = Behaviour{effect: busy}
	// Internal answers code 50. For Reception.
	Internal = Behaviour{effect: internal}
	// FalseZero finds nothing. For Authorization, and for Status, as code 99.
	FalseZero = Behaviour{effect: falseZero}
	// InProcess answers EN PROCESO. For Authorization.
	InProcess = Behaviour{effect: inProcess}
	// StaleRefusal hides a resent document behind its earlier refusals: for
	// Faults.StaleFor at Reception, or for that one call at Authorization.
	StaleRefusal = Behaviour{effect: staleRefusal}
)

// Return answers DEVUELTA with that code and stores nothing. For Reception.
func Return(code string) Behaviour { return Behaviour{effect: returnAlways, code: code} }

// Reject answers RECIBIDA, and the document becomes NO AUTORIZADO with that
// code. For Reception.
func Reject(code string) Behaviour { return Behaviour{effect: reject, code: code} }

// Delay serves the call after a wait, or as soon as its client gives up.
func Delay(d time.Duration) Behaviour { return Behaviour{delay: d} }

// AfterStoring makes Reset, Redirect, Fault, HTML, Empty or Internal come after
// the call has taken effect.
func AfterStoring(b Behaviour) Behaviour {
	b.stores = true
	return b
}

func (b Behaviour) fits(service Service) bool {
	switch b.effect {
	case none:
		return true
	case falseZero:
		return service != Reception
	case inProcess:
		return service == Authorization
	case staleRefusal:
		return service != Status
	default:
		return service == Reception
	}
}

// Script queues steps for the next calls of a service, which draw no random
// fault. Calls that meet an outage use no step. It panics if a step is not for
// that service.
func (s *Simulator) Script(service Service, steps ...Behaviour) {
	if err := s.script(service, steps); err != nil {
		panic("simulator: " + err.Error())
	}
}

func (s *Simulator) script(service Service, steps []Behaviour) error {
	if _, ok := services[service]; !ok {
		return fmt.Errorf("the service is %s, %s or %s, not %q", Reception, Authorization, Status, service)
	}
	for i, step := range steps {
		if !step.fits(service) {
			return fmt.Errorf("step %d is not one that the %s service can take", i+1, service)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[service] = append(s.scripts[service], steps...)
	return nil
}

func (s *Simulator) next(service Service) (Behaviour, Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if steps := s.scripts[service]; len(steps) > 0 {
		s.scripts[service] = steps[1:]
		return steps[0], s.faults
	}
	return s.faults.draw(service, s.random), s.faults
}

var behaviours = map[string]Behaviour{
	"normal": Normal, "reset": Reset, "drop": Drop, "redirect": Redirect, "fault": Fault, "html": HTML, "empty": Empty,
	"busy": Busy, "internal": Internal, "false_zero": FalseZero, "in_process": InProcess, "stale_refusal": StaleRefusal,
}

// UnmarshalText reads a step such as "drop", "reject:39", "delay:3s" or
// "stored:fault".
func (b *Behaviour) UnmarshalText(text []byte) error {
	name, stores := strings.CutPrefix(string(text), "stored:")
	step, known := behaviours[name]
	switch verb, argument, _ := strings.Cut(name, ":"); verb {
	case "return":
		step, known = Return(argument), isCode(argument)
	case "reject":
		step, known = Reject(argument), isCode(argument)
	case "delay":
		d, err := time.ParseDuration(argument)
		step, known = Delay(d), err == nil && d >= 0
	}
	if !known {
		return fmt.Errorf("unknown step %q: steps look like drop, reject:39, delay:3s or stored:fault", text)
	}
	step.stores = step.stores || stores
	*b = step
	return nil
}
