//go:build unix

package torture

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/test/faultproxy"
)

const (
	// faultHeader carries an index into networkFaults. The client draws it, so that it follows the seed.
	faultHeader = "X-Fault"
	// impatience is when a client gives up on an answer and retries.
	impatience = 2 * time.Second
	// outageLimit is far longer than any outage that the tests cause.
	outageLimit = 2 * time.Minute
)

// networkFaults are equally likely, but for the last two, which take long.
var networkFaults = []faultproxy.Fault{
	{},
	{Reset: true},
	{Status: http.StatusGatewayTimeout},
	{LoseReply: true},
	{CutReply: true},
	{Repeat: 1},
	{Repeat: 3},
	{Repeat: 2, LoseReply: true},
	{Delay: 30 * time.Millisecond},
	{StallReply: true},
	{Delay: impatience + 200*time.Millisecond}, // arrives after its own retry
}

func drawFault(random *rand.Rand, chance float64) int {
	const slow = 2
	switch {
	case random.Float64() >= chance:
		return 0
	case random.IntN(100) == 0:
		return len(networkFaults) - 1 - random.IntN(slow)
	}
	return 1 + random.IntN(len(networkFaults)-1-slow)
}

func newProxy(n *node) *httptest.Server {
	proxy := faultproxy.New(n.URL, func(r *http.Request) faultproxy.Fault {
		index, _ := strconv.Atoi(r.Header.Get(faultHeader))
		return networkFaults[index]
	})
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.inFlight.Add(1)
		defer n.inFlight.Add(-1)
		proxy.ServeHTTP(w, r)
	}))
}

// traffic counts what clients sent through the proxies. The proxies' own copies are not in it.
type traffic struct{ requests, unanswered, replays, faults atomic.Int64 }

type request struct {
	company                 *company
	method, path, key, body string
	// async asks the Golem dialect not to wait.
	async bool
	// writes marks a request that may change the store. Faults aim at those.
	writes bool
}

func get(c *company, path string) request {
	return request{company: c, method: http.MethodGet, path: "/api/v1" + path}
}

// answer has status zero if none came.
type answer struct {
	status int
	header http.Header
	body   []byte
	// repeated says that the request may have reached a server more than once.
	repeated bool
}

func (a answer) replayed() bool { return a.header.Get("Idempotent-Replayed") == "true" }
func (a answer) accepted() bool { return a.status/100 == 2 }

// decode returns the zero T for a body that is not one, which no check accepts.
func decode[T any](a answer) (value T) {
	_ = json.Unmarshal(a.body, &value)
	return value
}

var transport = &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: 5 * time.Second}

// sendTo makes one attempt.
func (q request) sendTo(ctx context.Context, url string, fault int, timeout time.Duration) answer {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, q.method, url+q.path, strings.NewReader(q.body))
	if err != nil {
		panic(err)
	}
	r.GetBody = nil // or net/http would repeat a keyed POST unseen
	r.Header.Set("X-API-Key", q.company.secret)
	r.Header.Set(faultHeader, strconv.Itoa(fault))
	if q.key != "" {
		r.Header.Set("Idempotency-Key", q.key)
	}
	if q.async {
		r.Header.Set("Prefer", "respond-async")
	}
	response, err := transport.RoundTrip(r)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}
	}
	return answer{status: response.StatusCode, header: response.Header, body: body}
}

// insist repeats an attempt until it gets an answer that a client would not retry.
func insist(ctx context.Context, attempt func() answer) (a answer) {
	repeated := false
	within(ctx, outageLimit, func() bool {
		a = attempt()
		a.repeated, repeated = a.repeated || repeated, true
		return conclusive(a)
	})
	return a
}

func conclusive(a answer) bool {
	return a.status != 0 && (a.status < http.StatusBadGateway || a.status > http.StatusGatewayTimeout)
}

// ask goes straight to a server, past its proxy.
func (n *node) ask(ctx context.Context, q request) answer {
	return insist(ctx, func() answer { return q.sendTo(ctx, n.URL, 0, time.Minute) })
}

// send is how a shop calls: each attempt goes to any server, through the faulty network.
func (r *rig) send(ctx context.Context, random *rand.Rand, q request) answer {
	chance := 0.03
	if q.writes {
		chance = 0.4
	}
	return insist(ctx, func() answer {
		n, fault := r.nodes[random.IntN(len(r.nodes))], drawFault(random, chance)
		if q.writes {
			select {
			case n.writing <- struct{}{}:
			default:
			}
		}
		r.traffic.requests.Add(1)
		a := q.sendTo(ctx, n.proxy.URL, fault, impatience)
		if a.repeated = fault != 0; a.repeated {
			r.traffic.faults.Add(1)
		}
		if !conclusive(a) {
			r.traffic.unanswered.Add(1)
		} else if a.replayed() {
			r.traffic.replays.Add(1)
		}
		return a
	})
}
