package dbtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/testkit"
)

// ErrNoPostgres says that PostgreSQL's server programs were not found.
var ErrNoPostgres = errors.New("PostgreSQL's server is not installed")

// Cluster is a throwaway PostgreSQL server on loopback.
type Cluster struct {
	// URL is its connection string.
	URL      string
	bin, dir string
	options  string
}

// NewCluster creates and starts a cluster with settings such as "fsync=off".
// The caller must Remove it.
func NewCluster(settings ...string) (*Cluster, error) {
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return nil, ErrNoPostgres
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()

	settings = append([]string{
		fmt.Sprint("port=", port), "listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=300",
	}, settings...)
	c := &Cluster{
		URL:     fmt.Sprintf("postgres://unavez@127.0.0.1:%d/postgres?sslmode=disable", port),
		bin:     filepath.Dir(found[len(found)-1]),
		dir:     filepath.Join(os.TempDir(), fmt.Sprintf("unavez-postgres-%d-%d", os.Getpid(), port)),
		options: "-c " + strings.Join(settings, " -c "),
	}
	if err = c.run("initdb", "--username=unavez", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"); err == nil {
		err = c.Start()
	}
	if err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// OwnCluster starts a cluster for a test that stops or crashes it.
func OwnCluster(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	cluster := startCluster(t, settings...)
	t.Cleanup(cluster.Remove)
	return cluster
}

func startCluster(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	cluster, err := NewCluster(settings...)
	if errors.Is(err, ErrNoPostgres) {
		testkit.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

// Start starts the server and waits until it takes connections.
func (c *Cluster) Start() error {
	return c.run("pg_ctl", "start", "--wait", "--log="+filepath.Join(c.dir, "log"), "--options="+c.options)
}

// Crash ends the server with no checkpoint, so that Start must recover from its log.
func (c *Cluster) Crash() error { return c.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Remove ends the server, if it runs, and deletes its files.
func (c *Cluster) Remove() {
	_ = c.Crash()
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) run(program string, args ...string) error {
	line := append([]string{filepath.Join(c.bin, program), "--pgdata=" + c.dir}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		line = append([]string{"setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"}, line...)
	}
	command := exec.Command(line[0], line[1:]...)
	command.Dir = os.TempDir()
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}
