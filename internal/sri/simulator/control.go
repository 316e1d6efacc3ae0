package simulator

import (
	"errors"
	"net/http"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonOptions writes durations as the flags do, and takes no misspelt member.
var jsonOptions = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.Deterministic(true),
	json.WithMarshalers(json.MarshalFunc(func(d time.Duration) ([]byte, error) { return json.Marshal(d.String()) })),
	json.WithUnmarshalers(json.UnmarshalFunc(func(value []byte, d *time.Duration) (err error) {
		var text string
		if err = json.Unmarshal(value, &text); err == nil {
			*d, err = time.ParseDuration(text)
		}
		return err
	})),
)

func (s *Simulator) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /simulator/documents", s.listDocuments)
	mux.Handle("GET /simulator/submissions", show(s.Submissions))
	mux.Handle("GET /simulator/calls", show(func() map[Service]int {
		return map[Service]int{Reception: s.Calls(Reception), Authorization: s.Calls(Authorization), Status: s.Calls(Status)}
	}))
	mux.Handle("GET /simulator/faults", show(func() Faults {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.faults
	}))
	mux.Handle("PUT /simulator/faults", accept(func(_ *http.Request, faults Faults) error {
		if err := faults.Validate(); err != nil {
			return err
		}
		s.SetFaults(faults)
		return nil
	}))
	mux.Handle("PUT /simulator/down", toggle(s.SetDown))
	mux.Handle("PUT /simulator/stalled", toggle(s.SetStalled))
	mux.Handle("POST /simulator/script/{service}", accept(func(r *http.Request, steps []Behaviour) error {
		return s.script(Service(r.PathValue("service")), steps)
	}))
	mux.Handle("POST /simulator/documents/{clave}/annul", act(s.Annul, "no authorised document has that clave"))
	mux.Handle("POST /simulator/documents/{clave}/authorize", act(s.Authorize, "no refused or returned document with a free number has that clave"))
	mux.Handle("POST /simulator/numbers", accept(s.takeNumber))
	return mux
}

// listDocuments streams, since there may be a million. An error can only be a
// client that has left.
func (s *Simulator) listDocuments(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	out := jsontext.NewEncoder(w)
	_ = out.WriteToken(jsontext.BeginArray)
	for document := range s.documents() {
		if json.MarshalEncode(out, document) != nil {
			return
		}
	}
	_ = out.WriteToken(jsontext.EndArray)
}

type takenNumber struct {
	RUC    string `json:"ruc"`
	CodDoc string `json:"cod_doc"`
	Numero string `json:"numero"`
}

var numeroPattern = regexp.MustCompile(`^\d{3}-\d{3}-\d{9}$`)

func (s *Simulator) takeNumber(_ *http.Request, n takenNumber) error {
	if !isDigits(n.RUC, 13) || kindTitle(n.CodDoc) == "" || !numeroPattern.MatchString(n.Numero) {
		return errors.New("give a ruc of 13 digits, a cod_doc such as 01 and a numero such as 001-001-000000001")
	}
	s.TakeNumber(n.RUC, n.CodDoc, n.Numero)
	return nil
}

func show[T any](get func() T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, get(), jsonOptions) // the client may have left
	}
}

func accept[T any](apply func(*http.Request, T) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxRequest), &body, jsonOptions)
		if err == nil {
			err = apply(r, body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

func toggle(set func(bool)) http.HandlerFunc {
	return accept(func(_ *http.Request, on bool) error {
		set(on)
		return nil
	})
}

func act(do func(clave string) bool, refusal string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !do(r.PathValue("clave")) {
			http.Error(w, refusal, http.StatusConflict)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}
