package unavez

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"
)

// longestRetryAfter is the most that a call waits when told to. Past it the caller decides.
const longestRetryAfter = time.Minute

var (
	passingStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	// The server gives these after looking the key up, so they also answer for earlier attempts.
	settlingStatuses = []int{http.StatusPaymentRequired, http.StatusConflict, http.StatusUnprocessableEntity}
)

// transport sends every request, and is the only place that retries.
type transport struct {
	url       string
	authorize func(http.Header)
	timeout   time.Duration
	waits     []time.Duration
	http      http.Client
}

type request struct {
	method, path string
	// body is encoded once, so every attempt sends the same bytes.
	body []byte
	key  string
	// ifUnknown says what to do when the outcome is unknown. It is empty for a call that is harmless to repeat.
	ifUnknown string
}

func fetch[T any](ctx context.Context, t *transport, r request) (*T, error) {
	var result T
	if _, err := t.do(ctx, r, &result); err != nil {
		return nil, err
	}
	return &result, nil
}

// do reads the answer to a request into a *[]byte or, as JSON, into anything else.
func (t *transport) do(ctx context.Context, r request, into any) (http.Header, error) {
	waits := t.waits
	if r.method == http.MethodPost && r.key == "" {
		waits = nil
	}
	var unknown bool
	for ; ; waits = waits[1:] {
		header, connected, err := t.attempt(ctx, r, into)
		if err == nil {
			return header, nil
		}
		var asked time.Duration
		passing := true
		if refusal := new(Error); errors.As(err, &refusal) {
			asked = refusal.RetryAfter
			passing = slices.Contains(passingStatuses, refusal.Status) && asked <= longestRetryAfter
			unknown = refusal.Status >= http.StatusInternalServerError || unknown && !slices.Contains(settlingStatuses, refusal.Status)
		} else {
			unknown, err = unknown || connected, fmt.Errorf("unavez: %w", err)
		}
		if !passing || len(waits) == 0 || ctx.Err() != nil {
			return nil, r.explain(err, unknown)
		}
		if ended := sleep(ctx, max(waits[0], asked)+rand.N(max(waits[0]/4, 1))); ended != nil {
			return nil, r.explain(fmt.Errorf("%w; not retried: %w", err, ended), unknown)
		}
	}
}

func (r request) explain(err error, unknown bool) error {
	if !unknown || r.ifUnknown == "" {
		return err
	}
	return fmt.Errorf("%w; %w: %s", err, ErrOutcomeUnknown, r.ifUnknown)
}

// attempt sends a request once. connected is false if it certainly never left.
func (t *transport) attempt(ctx context.Context, r request, into any) (_ http.Header, connected bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	// A custom transport may report nothing, so only a connection sought and not got proves that nothing left.
	var unconnected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { unconnected.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { unconnected.Store(false) },
	})
	outgoing, err := t.build(ctx, r)
	if err != nil {
		return nil, false, err
	}
	response, err := t.http.Do(outgoing)
	if err != nil {
		return nil, !unconnected.Load(), err
	}
	defer response.Body.Close()
	return response.Header, true, read(response, into)
}

func (t *transport) build(ctx context.Context, r request) (*http.Request, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, t.url+"/api/v1"+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	// With GetBody, net/http would repeat a keyed POST by itself, at once and uncounted.
	outgoing.GetBody = nil
	t.authorize(outgoing.Header)
	outgoing.Header.Set("User-Agent", "unavez-go")
	if r.body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	if r.key != "" {
		outgoing.Header.Set("Idempotency-Key", r.key)
	}
	return outgoing, nil
}

func read(response *http.Response, into any) error {
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("read the answer: %w", err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return newError(response, content)
	}
	if raw, ok := into.(*[]byte); ok {
		*raw = content
	} else if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("the answer is not the API's JSON: %w", err)
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
