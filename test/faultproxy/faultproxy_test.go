package faultproxy_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/test/faultproxy"
)

func TestFaults(t *testing.T) {
	for name, tc := range map[string]struct {
		fault faultproxy.Fault
		// status is 0 when the client gets no whole answer.
		status, forwarded int
	}{
		"pass":   {faultproxy.Fault{}, 200, 1},
		"delay":  {faultproxy.Fault{Delay: time.Millisecond}, 200, 1},
		"reset":  {faultproxy.Fault{Reset: true}, 0, 0},
		"status": {faultproxy.Fault{Status: 429}, 429, 0},
		"repeat": {faultproxy.Fault{Repeat: 2}, 200, 3},
		"lose":   {faultproxy.Fault{LoseReply: true}, 0, 1},
		"stall":  {faultproxy.Fault{StallReply: true}, 0, 1},
		"cut":    {faultproxy.Fault{CutReply: true}, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			arrived := make(chan string, 8)
			target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				arrived <- r.URL.RequestURI() + " " + string(body)
				_, _ = io.WriteString(w, "answer")
			}))
			defer target.Close()
			proxy := httptest.NewServer(faultproxy.New(target.URL, func(*http.Request) faultproxy.Fault { return tc.fault }))
			defer proxy.Close()

			client, status := proxy.Client(), 0
			if tc.fault.StallReply {
				client.Timeout = time.Second
			}
			if response, err := client.Post(proxy.URL+"/a?b", "text/plain", strings.NewReader("sale")); err == nil {
				defer response.Body.Close()
				if _, err := io.ReadAll(response.Body); err == nil {
					status = response.StatusCode
				}
			}
			for range tc.forwarded {
				if got := <-arrived; got != "/a?b sale" {
					t.Errorf("the target got %q", got)
				}
			}
			if status != tc.status || len(arrived) > 0 {
				t.Errorf("status %d, want %d; %d requests too many", status, tc.status, len(arrived))
			}
		})
	}
}
