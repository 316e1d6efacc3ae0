// Package faultproxy is an HTTP proxy for tests that misbehaves as networks and
// load balancers do: it drops, delays and repeats requests, and loses replies.
package faultproxy

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"time"
)

// Fault is what happens to one request, in the order of its fields. The zero Fault passes it on.
type Fault struct {
	// Delay holds the request back. It goes on afterwards even if its client has left.
	Delay time.Duration
	// Reset breaks the connection without forwarding.
	Reset bool
	// Status is answered, with Header and no body, without forwarding.
	Status int
	Header http.Header
	// Repeat forwards that many copies at the same time as the request, and drops their replies.
	Repeat int
	// LoseReply breaks the connection once the target has answered.
	LoseReply bool
	// StallReply keeps the target's answer back until the client gives up.
	StallReply bool
	// CutReply breaks the connection halfway through the answer's body.
	CutReply bool
}

// Proxy is an http.Handler in front of a target. When the target cannot be reached it answers 502.
type Proxy struct {
	target    string
	pick      func(*http.Request) Fault
	transport *http.Transport
}

// New returns a proxy to a base URL. It calls pick, concurrently, for each
// request, whose body pick may read.
func New(target string, pick func(*http.Request) Fault) *Proxy {
	return &Proxy{target, pick, &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 5 * time.Second, ResponseHeaderTimeout: time.Minute}}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		reset(w)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	fault := p.pick(r)
	time.Sleep(fault.Delay)
	if fault.Reset {
		reset(w)
		return
	}
	if fault.Status != 0 {
		maps.Copy(w.Header(), fault.Header)
		w.WriteHeader(fault.Status)
		return
	}
	for range fault.Repeat {
		go p.forward(r.Clone(r.Context()), body)
	}
	answer := p.forward(r, body)
	switch {
	case fault.LoseReply:
		reset(w)
	case fault.StallReply:
		<-r.Context().Done()
	case fault.CutReply:
		answer.write(w, len(answer.body)/2)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	default:
		answer.write(w, len(answer.body))
	}
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) write(w http.ResponseWriter, length int) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body[:length])
}

func (p *Proxy) forward(r *http.Request, body []byte) reply {
	badGateway := reply{status: http.StatusBadGateway}
	request, err := http.NewRequestWithContext(context.WithoutCancel(r.Context()), r.Method, p.target+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return badGateway
	}
	// Without GetBody net/http cannot send a body twice, so only a Fault repeats one.
	request.Header, request.GetBody = r.Header.Clone(), nil
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return badGateway
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return badGateway
	}
	return reply{response.StatusCode, response.Header, content}
}

// reset ends the connection with a TCP reset.
func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
