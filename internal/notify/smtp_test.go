package notify_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/notify"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
)

func TestMailTravelsOnlyOverTrustedTLSUnlessToldOtherwise(t *testing.T) {
	t.Parallel()
	distrust := func(c *server.NotifyConfig) { c.SMTPCA = "" }
	for name, c := range map[string]struct {
		security string
		change   func(*server.NotifyConfig)
		// cause is what the log says when nothing may be sent.
		cause string
	}{
		"smtps":                  {"tls", func(*server.NotifyConfig) {}, ""},
		"smtps, unknown CA":      {"tls", distrust, "certificate"},
		"STARTTLS, unknown CA":   {"starttls", distrust, "certificate"},
		"STARTTLS isn't offered": {"plain", func(*server.NotifyConfig) {}, "STARTTLS"},
		"wrong password":         {"starttls", func(c *server.NotifyConfig) { c.SMTP = strings.Replace(c.SMTP, "clave", "otra", 1) }, "AUTH"},
		"local relay": {"plain", func(c *server.NotifyConfig) {
			c.SMTP, c.SMTPPlaintext = "smtp://"+c.SMTP[strings.LastIndex(c.SMTP, "@")+1:], true
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			office := newPostOffice(t, c.security)
			c.change(&office.config)
			e := servertest.Start(t, database.Options{Dir: t.TempDir()}, office.use)
			client := production(t, e)
			client.Issue(comprobante.Factura, forAna)
			if c.cause == "" {
				l := office.await(t, 1)[0]
				equal(t, "over TLS, logged in", l.secure && l.known, c.security != "plain")
				return
			}
			awaitDelivery(t, client, "", store.DeliveryPending, 1)
			servertest.Eventually(t, "the cause is logged", func() bool { return strings.Contains(e.Log.String(), c.cause) })
			lacks(t, e.Log.String(), "secreta", "cliente.test")
			equal(t, "letters", len(office.all()), 0)
		})
	}
}

func TestAnAttemptCutByShutdownDoesNotCount(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servertest.Must(t, err)
	defer listener.Close()
	e := servertest.Start(t, database.Options{Dir: t.TempDir()}, func(config *server.Config) {
		config.SRI.ProduccionURL = agreeableSRI(t)
		config.Notify = server.NotifyConfig{SMTP: "smtp://" + listener.Addr().String(), MailFrom: "facturas@tienda.test"}
	})
	production(t, e).Issue(comprobante.Factura, forAna)
	servertest.Must(t, listener.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute)))
	conn, err := listener.Accept()
	servertest.Must(t, err)
	defer conn.Close()
	e.Config.Notify = server.NotifyConfig{}
	e.Restart()
	equal(t, "jobs left untried", e.Count(`SELECT count(*) FROM outbox WHERE due_at = 0`), 1)
}

func TestBadMailSettingsAreRefusedAtStart(t *testing.T) {
	t.Parallel()
	const url, from = "smtp://u:secreta@127.0.0.1:587", "facturas@tienda.test"
	for config, want := range map[notify.MailConfig]string{
		{URL: "127.0.0.1:587", From: from}:                    "--smtp must look like",
		{URL: "smtp://u:secreta/1@127.0.0.1", From: from}:     "%2F",
		{URL: "smtp://u:12#secreta@127.0.0.1", From: from}:    "%23",
		{URL: "smtp://u:secreta@127.0.0.1:70000", From: from}: "--smtp must look like",
		{URL: url}:                                    "--mail-from",
		{URL: url, From: "facturas"}:                  "--mail-from",
		{URL: url, From: from, Plaintext: true}:       "in the clear",
		{URL: url, From: from, CAFile: "letter.txt"}:  "holds no certificate",
		{URL: url, From: from, CAFile: "missing.pem"}: "read --smtp-ca",
	} {
		_, err := notify.New(nil, nil, notify.Config{Mail: config})
		if err == nil {
			t.Fatalf("%+v was accepted", config)
		}
		contains(t, err.Error(), want)
		lacks(t, err.Error(), "secreta")
	}
}
