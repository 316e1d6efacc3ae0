package servertest

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/examples"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// Client calls the API with one key. It is safe for concurrent use.
type Client struct {
	URL, Secret, KeyID string
	Account            *store.Account

	t testing.TB
}

// Response is a whole response.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t testing.TB
}

// Without keep-alive, net/http never repeats a request by itself.
var transport = &http.Transport{DisableKeepAlives: true}

// Do sends a request. Headers are pairs of name and value.
func (c *Client) Do(method, path, body string, headers ...string) *Response {
	c.t.Helper()
	result := &Response{t: c.t}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		c.t.Error(err)
		return result
	}
	if c.Secret != "" {
		request.Header.Set("X-API-Key", c.Secret)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		c.t.Error(err)
		return result
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Error(err)
	}
	result.Status, result.Header, result.Body = response.StatusCode, response.Header, string(content)
	return result
}

// Get sends a GET.
func (c *Client) Get(path string) *Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, "")
}

// Post sends a POST.
func (c *Client) Post(path, body string, headers ...string) *Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body, headers...)
}

// Issue issues a comprobante with no key, and returns it once it is final.
func (c *Client) Issue(tipo comprobante.Tipo, body string) wire.Comprobante {
	c.t.Helper()
	return c.Post("/v1/comprobantes/"+tipo.Route(), body).Want(http.StatusCreated).Comprobante()
}

// Await returns a comprobante once it is in a state.
func (c *Client) Await(id string, estado store.Estado) (found wire.Comprobante) {
	c.t.Helper()
	Eventually(c.t, id+" is "+string(estado), func() bool {
		found = c.Get("/api/v1/comprobantes/" + id).Want(http.StatusOK).Comprobante()
		return found.Estado == estado
	})
	return found
}

// Want fails the test unless the response has this status.
func (r *Response) Want(status int) *Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("status %d, want %d: %s", r.Status, status, r.Body)
	}
	return r
}

// Decode reads the body as JSON.
func (r *Response) Decode(into any) {
	r.t.Helper()
	Must(r.t, json.Unmarshal([]byte(r.Body), into))
}

// Comprobante reads the body as a comprobante.
func (r *Response) Comprobante() (c wire.Comprobante) {
	r.t.Helper()
	r.Decode(&c)
	return c
}

// Refused fails the test unless the response is a problem with this status and code.
func (r *Response) Refused(status int, code string) (problem wire.Problem) {
	r.t.Helper()
	r.Want(status).Decode(&problem)
	if problem.Code != code || problem.Detail == "" || r.Header.Get("Content-Type") != "application/problem+json" || r.Header.Get("X-Request-Id") == "" {
		r.t.Fatalf("want the problem %s, got %v %s", code, r.Header, r.Body)
	}
	return problem
}

// Replayed reports whether the response is marked as a replay.
func (r *Response) Replayed() bool { return r.Header.Get("Idempotent-Replayed") == "true" }

// With adds members, such as `"referencia":"A-1"`, to a JSON object.
func With(body, members string) string { return strings.Replace(body, "{", "{"+members+",", 1) }

// Example returns the repository's example body of a type.
func Example(t testing.TB, tipo comprobante.Tipo) string {
	t.Helper()
	body, err := examples.Bodies.ReadFile(tipo.Route() + ".json")
	Must(t, err)
	return string(body)
}
