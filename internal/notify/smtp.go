package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/textproto"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	"golang.org/x/sync/semaphore"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
)

const (
	// smtpTimeout bounds the greeting with the login, and then the message.
	smtpTimeout = time.Minute
	// maxConnections is for all accounts together, since providers refuse many at once.
	maxConnections = 8
)

// MailConfig says how e-mail is sent. With no URL, none is.
type MailConfig struct {
	// URL is smtps://user:password@host:port, or smtp://… for STARTTLS.
	URL  string
	From string
	// CAFile names the PEM certificates to trust in place of the system's.
	CAFile string
	// Plaintext turns off TLS, for a relay on the same machine or network.
	Plaintext bool
}

// mailer hands messages to the operator's SMTP server.
type mailer struct {
	from *netmail.Address
	host string
	// implicitTLS is nil unless the connection starts with TLS.
	implicitTLS *tls.Config
	options     []mail.Option
	connections *semaphore.Weighted
}

// newMailer returns nil if no e-mail is to be sent. Its errors never quote the URL, which may hold a password.
func newMailer(config MailConfig) (*mailer, error) {
	if config.URL == "" {
		return nil, nil
	}
	address, port, err := parseSMTP(config.URL)
	if err != nil {
		return nil, err
	}
	m := &mailer{host: address.Hostname(), connections: semaphore.NewWeighted(maxConnections)}
	if m.from, err = netmail.ParseAddress(config.From); err != nil {
		return nil, errors.New("--smtp needs --mail-from, with an address such as facturas@tienda.example")
	}
	secure, err := newTLSConfig(m.host, config.CAFile)
	if err != nil {
		return nil, err
	}
	policy := mail.TLSMandatory
	switch {
	case config.Plaintext && (address.Scheme == "smtps" || address.User != nil):
		return nil, errors.New("--smtp-plaintext needs an smtp:// address with no user or password, which would travel in the clear")
	case config.Plaintext:
		policy, port = mail.NoTLS, cmp.Or(port, mail.DefaultPort)
	case address.Scheme == "smtps":
		policy, port, m.implicitTLS = mail.NoTLS, cmp.Or(port, mail.DefaultPortSSL), secure // no STARTTLS inside TLS
	}
	m.options = []mail.Option{
		mail.WithPort(cmp.Or(port, mail.DefaultPortTLS)), mail.WithTLSPolicy(policy), mail.WithTLSConfig(secure),
		mail.WithTimeout(smtpTimeout), mail.WithoutNoop(),
	}
	if address.User != nil {
		password, _ := address.User.Password()
		m.options = append(m.options, mail.WithUsername(address.User.Username()), mail.WithPassword(password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return m, nil
}

// parseSMTP returns a port of zero if the URL names none.
func parseSMTP(text string) (*url.URL, int, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err == nil && (address.Scheme == "smtp" || address.Scheme == "smtps") && address.Hostname() != "" &&
		strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment == "" {
		if port, err := strconv.ParseUint(cmp.Or(address.Port(), "0"), 10, 16); err == nil {
			return address, int(port), nil
		}
	}
	return nil, 0, errors.New("--smtp must look like smtp://user:password@host:587 or smtps://user:password@host:465; " +
		"in the password, write / ? # % and space as %2F %3F %23 %25 %20")
}

func newTLSConfig(host, caFile string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	if caFile == "" {
		return config, nil
	}
	content, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read --smtp-ca: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(content) {
		return nil, fmt.Errorf("--smtp-ca: %s holds no certificate in PEM form", caFile)
	}
	return config, nil
}

// send makes one attempt, on a connection of its own.
func (m *mailer) send(ctx context.Context, message *mail.Msg) (result, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*smtpTimeout)
	defer cancel()
	// go-mail heeds a context only while it dials, and leaves the connection open when a login fails.
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		if m.implicitTLS != nil {
			return tls.Client(conn, m.implicitTLS), nil
		}
		return conn, nil
	}
	client, err := mail.NewClient(m.host, append([]mail.Option{mail.WithDialContextFunc(dial)}, m.options...)...)
	if err != nil {
		return result{}, err
	}
	// Once the message is taken, a failure to say goodbye must not send it again.
	if err := client.DialAndSendWithContext(ctx, message); !message.IsDelivered() {
		return unsent(err), nil
	}
	return result{estado: store.DeliveryDone, code: 250, detail: "El servidor de correo lo aceptó."}, nil
}

// unsent gives up only when the server refuses this recipient or this message for
// good. Any other failure can be mended by the operator, and is retried.
func unsent(err error) result {
	var refusal *mail.SendError
	if !errors.As(err, &refusal) || refusal.Reason == mail.ErrSMTPMailFrom {
		// No recipient was named yet, so the error can be logged.
		r := result{
			estado: store.DeliveryPending, unreachable: true, code: refusal.ErrorCode(), cause: err.Error(),
			detail: "El servidor de correo no responde, o rechaza la conexión segura, las credenciales o el remitente; la causa está en el registro de unavez.",
		}
		if reply := new(textproto.Error); errors.As(err, &reply) {
			r.code = reply.Code
		}
		return r
	}
	r := result{estado: store.DeliveryPending, code: refusal.ErrorCode(), cause: refusal.Reason.String() + " " + refusal.EnhancedStatusCode()}
	said, _, _ := strings.Cut(strings.TrimPrefix(refusal.Error(), refusal.Reason.String()+":"), ", affected ")
	said = fmt.Sprintf("%.300s", comprobante.CleanText(strings.ToValidUTF8(said, "?")))
	switch {
	case r.code == 0:
		r.detail, r.unreachable = "El servidor de correo cortó la conexión antes de confirmar el envío.", true
	case r.code < 500 || blamesSender(refusal):
		r.detail = "El servidor de correo no lo acepta por ahora: " + said
	default:
		r.estado, r.detail = store.DeliveryFailed, "El servidor de correo lo rechazó: "+said
	}
	return r
}

// blamesSender recognises a missing login, a policy such as "relay denied" and a
// spent quota, which many servers report only when they hear the recipient.
func blamesSender(refusal *mail.SendError) bool {
	const loginRequired, quotaSpent, policy = 530, "5.4.5", "5.7."
	status := refusal.EnhancedStatusCode()
	return refusal.ErrorCode() == loginRequired || status == quotaSpent || refusal.Reason == mail.ErrSMTPRcptTo && strings.HasPrefix(status, policy)
}
