package notify_test

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net"
	"net/http/httptest"
	"net/mail"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/testkit"
)

const smtpPassword = "clave/secreta"

var forAna = servertest.With(servertest.Factura, `"email":"ana@cliente.test"`)

// postOffice is a real SMTP server on loopback. Its inbox has every message sent whole, even if then refused.
type postOffice struct {
	inbox[letter]
	// config is what reaches it.
	config server.NotifyConfig
	// sri authorises the comprobantes of produccion, the only ones mailed unasked.
	sri string
	// refuse gives the reply to a step ("MAIL", "RCPT" or "DATA"), or nil for success.
	refuse atomic.Pointer[func(step, address string) error]
}

type letter struct {
	to            string
	raw           []byte
	secure, known bool
}

// newPostOffice listens with "starttls", "tls" or "plain".
func newPostOffice(t testing.TB, security string) *postOffice {
	// Only for its certificate, which is valid for 127.0.0.1.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	secure := &tls.Config{Certificates: donor.TLS.Certificates}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servertest.Must(t, err)
	o := &postOffice{sri: agreeableSRI(t), config: server.NotifyConfig{
		SMTP: "smtp://facturas%40tienda.test:clave%2Fsecreta@" + listener.Addr().String(), MailFrom: "facturas@tienda.test",
		SMTPCA:       testkit.TempFile(t, "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})),
		WebhookAllow: []string{"127.0.0.0/8"},
	}}
	o.onStep(func(string, string) error { return nil })
	s := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &visit{office: o, conn: conn}, nil }))
	s.ErrorLog, s.AllowInsecureAuth = log.New(io.Discard, "", 0), true
	switch security {
	case "starttls":
		s.TLSConfig = secure
	case "tls":
		listener, o.config.SMTP = tls.NewListener(listener, secure), strings.Replace(o.config.SMTP, "smtp:", "smtps:", 1)
	}
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(func() { _ = s.Close() })
	return o
}

func (o *postOffice) onStep(refuse func(step, address string) error) { o.refuse.Store(&refuse) }

func (o *postOffice) use(config *server.Config) {
	config.Notify, config.SRI.ProduccionURL = o.config, o.sri
}

func eachWithMail(t *testing.T, test func(*testing.T, *servertest.Env, *postOffice)) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		office := newPostOffice(t, "starttls")
		test(t, servertest.Start(t, options, office.use), office)
	})
}

type visit struct {
	office *postOffice
	conn   *smtp.Conn
	letter letter
}

func (v *visit) AuthMechanisms() []string { return []string{sasl.Plain} }

func (v *visit) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if v.letter.known = user == "facturas@tienda.test" && password == smtpPassword; !v.letter.known {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (v *visit) step(name string) error { return (*v.office.refuse.Load())(name, v.letter.to) }

func (v *visit) Mail(string, *smtp.MailOptions) error { return v.step("MAIL") }

func (v *visit) Rcpt(to string, _ *smtp.RcptOptions) error {
	v.letter.to += to
	return v.step("RCPT")
}

func (v *visit) Data(r io.Reader) (err error) {
	if v.letter.raw, err = io.ReadAll(r); err != nil {
		return err
	}
	_, v.letter.secure = v.conn.TLSConnectionState()
	v.office.add(v.letter)
	return v.step("DATA")
}

func (v *visit) Reset() {}

func (v *visit) Logout() error { return nil }

// opened is a letter as a mail program shows it.
type opened struct {
	header        mail.Header
	subject, text string
	files         map[string]string
}

func (l letter) open(t *testing.T) opened {
	t.Helper()
	message, err := mail.ReadMessage(bytes.NewReader(l.raw))
	servertest.Must(t, err)
	o := opened{header: message.Header, files: map[string]string{}}
	o.subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	servertest.Must(t, err)
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	servertest.Must(t, err)
	for parts := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return o
		}
		servertest.Must(t, err)
		content, err := io.ReadAll(part)
		servertest.Must(t, err)
		if part.FileName() == "" {
			o.text = string(content)
			continue
		}
		content, err = base64.StdEncoding.DecodeString(string(content))
		servertest.Must(t, err)
		o.files[part.FileName()] = string(content)
	}
}
