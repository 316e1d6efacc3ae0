package harness

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/xades"
)

// Store is a binary and the data that it works on.
type Store struct {
	Binary Binary
	// Env holds the variables, as NAME=value, of every command and server.
	Env []string
}

// SQLite is the store in a folder. AddCompany or Serve creates it.
func (b Binary) SQLite(dir string) Store { return Store{b, []string{"UNAVEZ_DATA=" + dir}} }

// Postgres is the store in a database, under a new master key.
func (b Binary) Postgres(url string) Store {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return Store{b, []string{"UNAVEZ_DATABASE=" + url, "UNAVEZ_MASTER_KEY=" + base64.StdEncoding.EncodeToString(key)}}
}

// With returns the same store with more variables, as NAME=value.
func (s Store) With(env ...string) Store { return Store{s.Binary, slices.Concat(s.Env, env)} }

// Run runs an admin command and returns its standard output, trimmed, even if
// it fails. The error then wraps an *exec.ExitError and quotes standard error.
func (s Store) Run(ctx context.Context, args ...string) (string, error) {
	var notes strings.Builder
	command := s.Binary.command(ctx, s.Env, args)
	command.Stderr = &notes
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("unavez %s: %w\n%s", strings.Join(args, " "), err, &notes)
	}
	return strings.TrimSpace(string(out)), err
}

// AddCompany adds a company that can issue every type, with a new self-signed
// certificate. Flags go to `company add`.
func (s Store) AddCompany(ctx context.Context, ruc string, flags ...string) error {
	const password = "harness"
	name, now := "EMPRESA DE PRUEBA "+ruc, time.Now()
	p12, err := xades.SelfSigned(ruc, name, password, now.AddDate(-1, 0, 0), now.AddDate(2, 0, 0))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "unavez-cert-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cert := filepath.Join(dir, "cert.p12")
	if err := os.WriteFile(cert, p12, 0o600); err != nil {
		return err
	}
	_, err = s.With("UNAVEZ_CERT_PASSWORD="+password).Run(ctx, append([]string{
		"company", "add", "--ruc", ruc, "--name", name, "--address", "Calle Inventada 123", "--cert", cert,
		"--obligado-contabilidad", "si", "--payment", "20",
	}, flags...)...)
	return err
}

// CreateKey returns the secret of a new API key in pruebas. Flags go to `key create`.
func (s Store) CreateKey(ctx context.Context, ruc string, flags ...string) (string, error) {
	return s.Run(ctx, append([]string{"key", "create", "--ruc", ruc, "--env", "pruebas"}, flags...)...)
}

// Serve starts a server, with the simulator at sriURL as both of the SRI's
// environments, and waits until it is ready. The caller must Stop or Kill it.
func (s Store) Serve(ctx context.Context, sriURL string, flags ...string) (*Process, error) {
	if sri, err := url.Parse(sriURL); err != nil || !net.ParseIP(sri.Hostname()).IsLoopback() {
		return nil, fmt.Errorf("the simulator's URL %q is not on loopback", sriURL)
	}
	args := append([]string{"serve", "--sri-pruebas", sriURL, "--sri-produccion", sriURL}, flags...)
	return launch(ctx, &Process{binary: s.Binary, env: s.Env, args: args, readyPath: "/readyz"})
}

// Simulate starts the SRI simulator and waits until it is ready. The caller must Stop or Kill it.
func (b Binary) Simulate(ctx context.Context, flags ...string) (*Process, error) {
	return launch(ctx, &Process{binary: b, args: append([]string{"simulate"}, flags...), readyPath: "/simulator/calls"})
}
