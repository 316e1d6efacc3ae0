// Package harness drives the real unavez binary from outside, for the
// whole-binary tests and the benchmark. All that it starts stays on loopback.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/testkit"
)

// Binary is the path of a unavez executable.
type Binary string

// Patch replaces text in a source file for one build. The file on disk does not change.
type Patch struct {
	// File is relative to the repository, with slashes.
	File string
	// Old must stand exactly once in the file, so that a patch cannot silently stop applying.
	Old, New string
}

// Build compiles the repository's unavez into dir, with any patches.
func Build(ctx context.Context, dir string, patches ...Patch) (Binary, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	overlay, err := writeOverlay(dir, patches)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "unavez")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", "-overlay", overlay, "-o", path, "./cmd/unavez")
	build.Dir = testkit.Root()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return Binary(path), nil
}

// writeOverlay writes the patched sources and the file that names them to `go build`.
func writeOverlay(dir string, patches []Patch) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	copies := map[string]string{}
	for i, patch := range patches {
		original := testkit.Root(patch.File)
		latest, patched := copies[original]
		if !patched {
			latest = original
		}
		source, err := os.ReadFile(latest)
		if err != nil {
			return "", err
		}
		if n := strings.Count(string(source), patch.Old); n != 1 {
			return "", fmt.Errorf("a patch no longer fits: %s has %q %d times, not once", patch.File, patch.Old, n)
		}
		copies[original] = filepath.Join(dir, fmt.Sprint("patched-", i))
		if err := os.WriteFile(copies[original], []byte(strings.Replace(string(source), patch.Old, patch.New, 1)), 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(map[string]any{"Replace": copies})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}

// command prepares a run of the binary. It leaves out the caller's own UNAVEZ_
// variables, which might name a real store or mail server.
func (b Binary) command(ctx context.Context, env, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, string(b), args...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "UNAVEZ_") {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env = append(command.Env, env...)
	return command
}
