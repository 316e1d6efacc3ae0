package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// load is a closed loop: each connection sends its next request when the last is answered.
type load struct {
	name        string
	connections int
	// count ends the load after that many requests. Zero ends it after the run's span.
	count int
	// want is the status that every answer must have.
	want int
	// overloads also admits a 503 with Retry-After.
	overloads bool
	// request writes the nth request.
	request func(out *bytes.Buffer, n int)
}

// timings are how long requests took, sorted.
type timings []time.Duration

// percentile is in milliseconds.
func (t timings) percentile(p float64) float64 { return ms(t[int(p*float64(len(t)-1))]) }

func (t timings) latency() string {
	return fmt.Sprintf("p50 %s ms, p99 %s ms", number(t.percentile(0.5)), number(t.percentile(0.99)))
}

// result is what a load measured.
type result struct {
	timings
	refused timings
	took    time.Duration
}

func (r result) rate() float64 { return float64(len(r.timings)) / r.took.Seconds() }

// drive writes HTTP by hand, since the generator shares its cores with the server.
func (r *rig) drive(l load) result {
	defer r.profile(l.name)()
	var next atomic.Int64
	var group sync.WaitGroup
	parts, failures := make([]result, l.connections), make([]error, l.connections)
	start := time.Now()
	for i := range l.connections {
		group.Go(func() {
			failures[i] = l.loop(&parts[i], strings.TrimPrefix(r.server.URL, "http://"), func() (int, bool) {
				n := int(next.Add(1) - 1)
				return n, r.ctx.Err() == nil && (n < l.count || l.count == 0 && time.Since(start) < r.span)
			})
		})
	}
	group.Wait()
	all := result{took: time.Since(start)}
	must(errors.Join(r.ctx.Err(), errors.Join(failures...)))
	for _, part := range parts {
		all.timings, all.refused = append(all.timings, part.timings...), append(all.refused, part.refused...)
	}
	slices.Sort(all.timings)
	slices.Sort(all.refused)
	return all
}

func (l load) loop(measured *result, address string, next func() (int, bool)) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	var out, body bytes.Buffer
	in := bufio.NewReader(conn)
	for n, more := next(); more; n, more = next() {
		out.Reset()
		l.request(&out, n)
		sent := time.Now()
		if _, err := conn.Write(out.Bytes()); err != nil {
			return err
		}
		response, err := http.ReadResponse(in, nil)
		if err != nil {
			return err
		}
		body.Reset()
		_, err = io.Copy(&body, response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		switch {
		case response.StatusCode == l.want:
			measured.timings = append(measured.timings, time.Since(sent))
		case l.overloads && response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") != "":
			measured.refused = append(measured.refused, time.Since(sent))
		default:
			return fmt.Errorf("%s: status %d, want %d: %.300s", l.name, response.StatusCode, l.want, &body)
		}
	}
	return nil
}

func writeGet(out *bytes.Buffer, path, header string) {
	out.WriteString("GET " + path + " HTTP/1.1\r\nHost: bench\r\n" + header + "\r\n\r\n")
}

func writePost(out *bytes.Buffer, path, secret, key string, body []byte) {
	out.WriteString("POST " + path + " HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nX-API-Key: " + secret +
		"\r\nIdempotency-Key: " + key + "\r\nContent-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n")
	out.Write(body)
}
