package server_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/testkit"
)

func TestItServesHTTPS(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cert, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	testkit.Run(t, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert,
		"-subj", "/CN=unavez", "-addext", "subjectAltName=IP:127.0.0.1")
	e := servertest.Start(t, database.Options{Dir: dir}, func(config *server.Config) { config.TLSCert, config.TLSKey = cert, key })
	answer := testkit.Run(t, "curl", "--silent", "--show-error", "--noproxy", "*", "--cacert", cert,
		"--header", "X-API-Key: "+e.Secret, "--data", servertest.Factura, e.URL+golem)
	if !strings.HasPrefix(e.URL, "https://") || !strings.Contains(answer, `"estado":"AUTORIZADO"`) {
		t.Errorf("%s answered %s", e.URL, answer)
	}
}
