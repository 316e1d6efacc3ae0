// Package simulator stands in for the SRI's web services. It checks documents,
// remembers claves and numbers, and fails on demand as the SRI is known to.
//
// It shares no tax logic with the rest of unavez, so that its verdict on a
// document is a second opinion.
package simulator

import (
	"context"
	"math/rand/v2"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/sri/soap"
)

// Service is one of the SRI's three web services.
type Service string

// The services.
const (
	Reception     Service = "reception"
	Authorization Service = "authorization"
	Status        Service = "status" // ConsultaComprobante
)

var services = map[Service]soap.Service{Reception: soap.Reception, Authorization: soap.Authorization, Status: soap.Status}

// Simulator is an http.Handler that serves the three services under any path
// prefix, and its own controls under /simulator/. It keeps everything in memory
// and is safe for concurrent use.
type Simulator struct {
	now      func() time.Time
	controls http.Handler
	ledger   *ledger
	packer   packer

	mu      sync.Mutex
	faults  Faults
	random  *rand.Rand
	scripts map[Service][]Behaviour
	calls   map[Service]int
	down    bool
	stall   chan struct{} // closed when the stall ends; nil if there is none
}

// New returns an empty simulator. The clock now dates its verdicts and times
// Processing and StaleFor; Latency and delays pass in real time.
func New(faults Faults, now func() time.Time) *Simulator {
	s := &Simulator{now: now, ledger: newLedger(), scripts: map[Service][]Behaviour{}, calls: map[Service]int{}}
	s.controls = s.routes()
	s.SetFaults(faults)
	return s
}

// SetFaults replaces all the faults and restarts their random sequence.
func (s *Simulator) SetFaults(faults Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults.withDefaults()
	s.random = rand.New(rand.NewPCG(faults.Seed, 0))
}

// SetDown makes the services reset every connection and store nothing.
func (s *Simulator) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// SetStalled makes every call hang until its client gives up, and then it is
// forgotten, or until the stall ends, and then it is served.
func (s *Simulator) SetStalled(stalled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case stalled && s.stall == nil:
		s.stall = make(chan struct{})
	case !stalled && s.stall != nil:
		close(s.stall)
		s.stall = nil
	}
}

// Calls counts the calls that have arrived at a service, whatever became of them.
func (s *Simulator) Calls(service Service) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[service]
}

// ServeHTTP serves a SOAP call or a control.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for service, wire := range services {
		if path.Base(r.URL.Path) == wire.Path {
			s.serve(w, r, service)
			return
		}
	}
	s.controls.ServeHTTP(w, r)
}

func (s *Simulator) serve(w http.ResponseWriter, r *http.Request, service Service) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "the services take a SOAP 1.1 POST; the simulator serves no WSDL", http.StatusMethodNotAllowed)
		return
	}
	if !strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "text/xml") {
		http.Error(w, "SOAP 1.1 needs Content-Type: "+soap.ContentType, http.StatusUnsupportedMediaType)
		return
	}
	// The body is read first: only then does net/http notice a client leaving.
	argument, err := readArgument(w, r, services[service])
	if !s.arrive(r.Context(), service) {
		reset(w)
		return
	}
	if err != nil {
		writeFault(w, "soap:Client", err.Error())
		return
	}
	step, faults := s.next(service)
	sleep(r.Context(), faults.Latency+step.delay)
	var reply []byte
	if step.breakdown == nil || step.stores {
		reply = s.answer(service, argument, step, faults)
	}
	if step.breakdown != nil {
		step.breakdown(w)
		return
	}
	write(w, http.StatusOK, soap.ContentType, reply)
}

// arrive counts a call, waits out a stall, and reports whether to serve it.
func (s *Simulator) arrive(ctx context.Context, service Service) bool {
	s.mu.Lock()
	s.calls[service]++
	down, stall := s.down, s.stall
	s.mu.Unlock()
	if down || stall == nil {
		return !down
	}
	select {
	case <-stall:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// sleep ends early if the client leaves. The call still takes effect, as it
// would at a slow SRI.
func sleep(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (s *Simulator) answer(service Service, argument []byte, step Behaviour, faults Faults) []byte {
	switch service {
	case Reception:
		return s.receive(argument, step, faults)
	case Authorization:
		return s.authorizations(string(argument), step)
	default:
		return s.status(string(argument), step)
	}
}
