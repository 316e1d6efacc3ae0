package sdk_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/test/faultproxy"
)

type fault = faultproxy.Fault

// want is what a sale comes to.
type want struct {
	attempts, comprobantes int
	ending                 ending
}

type ending string

const (
	issued   ending = "issued"
	replayed ending = "replayed"
	refused  ending = "failed, and known not to be issued"
	unknown  ending = "failed with an unknown outcome"
)

type scenario struct {
	name string
	// faults meet the first attempts; later ones pass.
	faults         []fault
	keyed, keyless want
	call           call
	// pause is the least time between two attempts.
	pause time.Duration
}

func status(code int, header ...string) fault {
	f := fault{Status: code, Header: http.Header{}}
	for pair := range slices.Chunk(header, 2) {
		f.Header.Set(pair[0], pair[1])
	}
	return f
}

var (
	lose, reset, stall = fault{LoseReply: true}, fault{Reset: true}, fault{StallReply: true}

	scenarios = []scenario{
		{name: "no fault", keyed: want{1, 1, issued}, keyless: want{1, 1, issued}},
		{name: "reply lost after commit", faults: []fault{lose}, keyed: want{2, 1, replayed}, keyless: want{1, 1, unknown}},
		{name: "reply lost on a reused connection", faults: []fault{lose}, keyed: want{2, 1, replayed}, keyless: want{1, 1, unknown},
			call: call{Warm: true, WaitMS: 200}, pause: 200 * time.Millisecond},
		{name: "reply cut halfway", faults: []fault{{CutReply: true}}, keyed: want{2, 1, replayed}, keyless: want{1, 1, unknown}},
		{name: "reset before commit", faults: []fault{reset}, keyed: want{2, 1, issued}, keyless: want{1, 0, unknown}},
		{name: "timeout after commit", faults: []fault{stall}, keyed: want{2, 1, replayed}, keyless: want{1, 1, unknown}, call: call{TimeoutMS: 5000}},
		{name: "429", faults: []fault{status(429)}, keyed: want{2, 1, issued}, keyless: want{1, 0, refused}},
		{name: "429 with Retry-After", faults: []fault{status(429, "Retry-After", "1")}, keyed: want{2, 1, issued}, keyless: want{1, 0, refused}, pause: time.Second},
		{name: "429 for an hour", faults: []fault{status(429, "Retry-After", "3600")}, keyed: want{1, 0, refused}, keyless: want{1, 0, refused}},
		{name: "503 until a far date", faults: []fault{status(503, "Retry-After", "Thu, 01 Jan 2099 00:00:00 GMT")}, keyed: want{1, 0, unknown}, keyless: want{1, 0, unknown}},
		{name: "503", faults: []fault{status(503)}, keyed: want{2, 1, issued}, keyless: want{1, 0, unknown}},
		{name: "502 and 504", faults: []fault{status(502), status(504)}, keyed: want{3, 1, issued}, keyless: want{1, 0, unknown}},
		{name: "500", faults: []fault{status(500)}, keyed: want{1, 0, unknown}, keyless: want{1, 0, unknown}},
		{name: "conflict", faults: []fault{status(409, "Retry-After", "1")}, keyed: want{1, 0, refused}, keyless: want{1, 0, refused}},
		{name: "redirect", faults: []fault{status(307, "Location", "/api/v1/facturas")}, keyed: want{1, 0, refused}, keyless: want{1, 0, refused}},
		{name: "success that is not JSON", faults: []fault{status(200)}, keyed: want{2, 1, issued}, keyless: want{1, 0, unknown}},
		{name: "four faults", faults: []fault{lose, status(503), reset, lose}, keyed: want{5, 1, replayed}, keyless: want{1, 1, unknown}},
		{name: "every reply lost", faults: slices.Repeat([]fault{lose}, 9), keyed: want{5, 1, unknown}, keyless: want{1, 1, unknown}},
		{name: "reply lost, then only 429", faults: append([]fault{lose}, slices.Repeat([]fault{status(429)}, 9)...), keyed: want{5, 1, unknown}, keyless: want{1, 1, unknown}},
		{name: "cancelled in a request", faults: []fault{stall}, keyed: want{1, 1, unknown}, keyless: want{1, 1, unknown}, call: call{CancelMS: 5000, TimeoutMS: 600_000}},
		{name: "cancelled in a wait", faults: []fault{reset}, keyed: want{1, 0, unknown}, keyless: want{1, 0, unknown}, call: call{CancelMS: 5000, WaitMS: 600_000}},
	}
)

// attempt is a request as the proxy saw it.
type attempt struct {
	at        time.Time
	key, body string
}

// throughProxy makes a call that meets faults, and returns its attempts.
func (d driver) throughProxy(t *testing.T, c call, faults []fault) (outcome, []attempt) {
	var mu sync.Mutex
	var attempts []attempt
	proxy := httptest.NewServer(faultproxy.New(d.env.URL, func(r *http.Request) (f fault) {
		if c.Warm && r.Method == http.MethodGet {
			return f
		}
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if len(attempts) < len(faults) {
			f = faults[len(attempts)]
		}
		attempts = append(attempts, attempt{time.Now(), strings.Join(r.Header["Idempotency-Key"], ","), string(body)})
		return f
	}))
	c.URL = proxy.URL
	result := d.do(t, c)
	proxy.Close() // waits until what the client gave up on has been stored
	return result, attempts
}

func testRetries(t *testing.T, d driver) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, s := range scenarios {
		together(t, &running, s.name+", with a key", func(t *testing.T) { s.run(t, d, &s.name, s.keyed) })
		together(t, &running, s.name+", without", func(t *testing.T) { s.run(t, d, nil, s.keyless) })
	}
	together(t, &running, "a GET is retried", func(t *testing.T) {
		if result, attempts := d.throughProxy(t, call{Op: "cuenta"}, []fault{status(429), lose, status(503)}); result.Error != nil || len(attempts) != 4 {
			t.Errorf("%d attempts, error %+v", len(attempts), result.Error)
		}
	})
	for op, unknown := range map[string]bool{"validar": false, "consultar": false, "reenviar": true} {
		together(t, &running, op+" is sent once", func(t *testing.T) {
			c := sale(op, nil)
			c.Op, c.ID, c.Warm = op, "cmp_x", true
			if result, attempts := d.throughProxy(t, c, []fault{reset}); result.Error == nil || result.Error.Unknown != unknown || len(attempts) != 1 {
				t.Errorf("%d attempts, error %+v", len(attempts), result.Error)
			}
		})
	}
}

func (s scenario) run(t *testing.T, d driver, key *string, expected want) {
	c := sale(t.Name(), key)
	c.Warm, c.WaitMS, c.TimeoutMS, c.CancelMS = s.call.Warm, s.call.WaitMS, s.call.TimeoutMS, s.call.CancelMS
	result, attempts := d.throughProxy(t, c, s.faults)

	got := want{len(attempts), d.env.Count(`SELECT count(*) FROM comprobantes WHERE referencia = ?`, t.Name()), result.ending(t)}
	if got != expected {
		t.Fatalf("got %+v, want %+v; error: %+v", got, expected, result.Error)
	}
	sentKey, advice := "", "search by referencia"
	if key != nil {
		sentKey, advice = *key, "the same idempotency key"
	}
	if got.ending == unknown && !strings.Contains(result.Error.Message, advice) {
		t.Errorf("the error does not say %q: %s", advice, result.Error.Message)
	}
	for i, a := range attempts {
		if a.key != sentKey || a.body != attempts[0].body {
			t.Errorf("attempt %d sent the key %q and %s", i, a.key, a.body)
		}
		// A timer may fire a millisecond early.
		if i > 0 && a.at.Sub(attempts[i-1].at) < s.pause-2*time.Millisecond {
			t.Errorf("attempt %d came after %v, want %v", i, a.at.Sub(attempts[i-1].at), s.pause)
		}
	}
}

func (o outcome) ending(t *testing.T) ending {
	switch {
	case o.Error != nil && o.Error.Unknown:
		return unknown
	case o.Error != nil:
		return refused
	}
	var result emision
	servertest.Must(t, json.Unmarshal(o.Value, &result))
	if result.ID == "" {
		t.Errorf("no comprobante in %s", o.Value)
	}
	if result.Replayed {
		return replayed
	}
	return issued
}

// testUnreachable dials its own end of a connection that it holds, where nothing can be listening.
func testUnreachable(t *testing.T, d driver) {
	held, err := net.Dial("tcp", strings.TrimPrefix(d.env.URL, "http://"))
	servertest.Must(t, err)
	defer held.Close()
	for _, key := range []*string{nil, new("sale")} {
		c := sale("sale", key)
		c.URL = "http://" + held.LocalAddr().String()
		if failed := d.fail(t, c, ""); failed.Unknown || !strings.Contains(strings.ToLower(failed.Message), "refused") {
			t.Errorf("a request that never left has a known outcome and cause, got %+v", failed)
		}
	}
}
