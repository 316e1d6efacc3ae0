package api

import (
	"testing"
	"time"
)

func TestPreferOnlyShortensTheWait(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"": 20, "wait=5": 5, `Wait = "5"; x=y`: 5, "wait=99": 20, "respond-async": 0,
		"return=minimal, respond-async, wait=3": 3, "wait=-1": 20, "wait=soon": 20,
	} {
		if got := preferredWait([]string{header}, 20*time.Second); got != want*time.Second {
			t.Errorf("%q: %v", header, got)
		}
	}
}

func FuzzPrefer(f *testing.F) {
	f.Add("respond-async, wait=4294967295")
	f.Fuzz(func(t *testing.T, header string) {
		if wait := preferredWait([]string{header}, time.Minute); wait < 0 || wait > time.Minute {
			t.Errorf("%q: %v", header, wait)
		}
	})
}
