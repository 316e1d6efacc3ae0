package harness_test

import (
	"strings"
	"testing"

	"github.com/unavez/unavez/test/harness"
)

func TestAPatchThatNoLongerFitsFailsTheBuild(t *testing.T) {
	for _, anchor := range []string{"no such text", "os."} {
		_, err := harness.Build(t.Context(), t.TempDir(), harness.Patch{File: "cmd/unavez/main.go", Old: anchor})
		if err == nil || !strings.Contains(err.Error(), "no longer fits") {
			t.Errorf("anchor %q: got %v", anchor, err)
		}
	}
}

func TestServeNeedsASimulator(t *testing.T) {
	_, err := harness.Binary("never run").SQLite(t.TempDir()).Serve(t.Context(), "")
	if err == nil || !strings.Contains(err.Error(), "not on loopback") {
		t.Errorf("got %v", err)
	}
}
