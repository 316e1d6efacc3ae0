// Package testkit finds what tests need from outside the repository.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing skips the test with a reason, or fails it when UNAVEZ_TEST_STRICT is
// set, as it is in CI, where everything is installed.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("UNAVEZ_TEST_STRICT") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the path of an outside program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not installed")
	}
	return path
}

// Root returns the path of a file of the repository.
func Root(path ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, path...)...)
}

// Shared returns the path of a reference file, such as an official schema, in
// the folder "shared" beside the repository.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	full := filepath.Join(append([]string{Root("..", "shared")}, path...)...)
	if _, err := os.Stat(full); err != nil {
		Missing(t, "reference file not found: "+full)
	}
	return full
}

// Run runs an outside program and returns what it printed. It fails the test
// if the program fails.
func Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), Program(t, name), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// TempFile writes data to a file that lasts as long as the test.
func TempFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
