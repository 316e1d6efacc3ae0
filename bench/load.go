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
	// request writes the nth request.
	request func(out *bytes.Buffer, n int)
}

// result is what a load measured.
type result struct {
	count     int
	took      time.Duration
	latencies []time.Duration // sorted
}

func (r result) rate() float64 { return float64(r.count) / r.took.Seconds() }

// percentile is in milliseconds.
func (r result) percentile(p float64) float64 { return ms(r.latencies[int(p*float64(r.count-1))]) }

func (r result) latency() string {
	return fmt.Sprintf("p50 %s ms, p99 %s ms", number(r.percentile(0.5)), number(r.percentile(0.99)))
}

// drive writes HTTP by hand, since the generator shares its cores with the server.
func (r *rig) drive(l load) result {
	defer r.profile(l.name)()
	var next atomic.Int64
	var group sync.WaitGroup
	latencies, failures := make([][]time.Duration, l.connections), make([]error, l.connections)
	start := time.Now()
	for i := range l.connections {
		group.Go(func() {
			latencies[i], failures[i] = l.loop(strings.TrimPrefix(r.server.URL, "http://"), func() (int, bool) {
				n := int(next.Add(1) - 1)
				return n, r.ctx.Err() == nil && (n < l.count || l.count == 0 && time.Since(start) < r.span)
			})
		})
	}
	group.Wait()
	took := time.Since(start)
	must(errors.Join(r.ctx.Err(), errors.Join(failures...)))
	all := slices.Concat(latencies...)
	slices.Sort(all)
	return result{len(all), took, all}
}

func (l load) loop(address string, next func() (int, bool)) (latencies []time.Duration, err error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var out, body bytes.Buffer
	in := bufio.NewReader(conn)
	for n, more := next(); more; n, more = next() {
		out.Reset()
		l.request(&out, n)
		sent := time.Now()
		if _, err := conn.Write(out.Bytes()); err != nil {
			return nil, err
		}
		response, err := http.ReadResponse(in, nil)
		if err != nil {
			return nil, err
		}
		body.Reset()
		_, err = io.Copy(&body, response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		latencies = append(latencies, time.Since(sent))
		if response.StatusCode != l.want {
			return nil, fmt.Errorf("%s: status %d, want %d: %.300s", l.name, response.StatusCode, l.want, &body)
		}
	}
	return latencies, nil
}

func writeGet(out *bytes.Buffer, path, header string) {
	out.WriteString("GET " + path + " HTTP/1.1\r\nHost: bench\r\n" + header + "\r\n\r\n")
}

func writePost(out *bytes.Buffer, path, secret, key string, body []byte) {
	out.WriteString("POST " + path + " HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nX-API-Key: " + secret +
		"\r\nIdempotency-Key: " + key + "\r\nContent-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n")
	out.Write(body)
}
