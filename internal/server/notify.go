package server

import (
	"context"
	"time"

	"github.com/unavez/unavez/internal/notify"
)

// NotifyConfig is the settings of webhooks and e-mail.
type NotifyConfig struct {
	SMTP          string   `name:"smtp" placeholder:"URL" help:"Server that e-mails buyers: smtp://user:password@host:587 (STARTTLS) or smtps://user:password@host:465. Without it no e-mail is sent."`
	MailFrom      string   `name:"mail-from" placeholder:"ADDRESS" help:"Sender of the e-mail. With no name of its own it takes each company's."`
	SMTPCA        string   `name:"smtp-ca" placeholder:"FILE" help:"PEM certificates to trust for the SMTP server, in place of the system's."`
	SMTPPlaintext bool     `name:"smtp-plaintext" help:"Send without TLS, to a local relay that needs no password."`
	WebhookAllow  []string `name:"webhook-allow" placeholder:"CIDR" help:"Private or loopback networks that webhooks may reach. By default only public addresses."`
}

func (s *Server) wireNotify(ctx context.Context) error {
	flags := s.config.Notify
	service, err := notify.New(s.DB, s.vault, notify.Config{
		Allow: flags.WebhookAllow, Catalog: s.config.Catalog, Log: s.config.Log,
		Mail: notify.MailConfig{URL: flags.SMTP, From: flags.MailFrom, CAFile: flags.SMTPCA, Plaintext: flags.SMTPPlaintext},
	})
	if err != nil {
		return err
	}
	s.api.Notify, s.closers = service, append(s.closers, service.Close)
	service.Register(s.runner)
	s.every(time.Minute, "record whether e-mail is sent", service.AnnounceMailer)
	s.every(10*time.Second, "warn of expiring certificates", service.WarnOfExpiry)
	s.every(10*time.Minute, "purge old deliveries", service.Purge)
	return service.AnnounceMailer(ctx) // before the first comprobante can be authorised
}
