package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/unavez/unavez/internal/xades"
)

func (f *companyFlags) readCertificate(ctx context.Context, terminal *console) (*xades.Signer, error) {
	file, err := os.ReadFile(f.Cert)
	if err != nil {
		return nil, fmt.Errorf("--cert: %w", err)
	}
	password, err := certificatePassword(ctx, terminal)
	if err != nil {
		return nil, err
	}
	signer, err := xades.Open(file, password, time.Now())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Cert, err)
	}
	switch ruc := signer.RUC(); ruc {
	case string(f.RUC):
	case "":
		terminal.note("Warning: no RUC was found in the certificate, and the SRI refuses one that has none. Try it in pruebas first.")
	default:
		terminal.note("Warning: the certificate carries the RUC %s, not %s. Try it in pruebas first.", ruc, f.RUC)
	}
	return signer, nil
}

func certificatePassword(ctx context.Context, terminal *console) (string, error) {
	if password, set := os.LookupEnv("UNAVEZ_CERT_PASSWORD"); set {
		return password, nil
	}
	stdin := int(os.Stdin.Fd())
	echoing, err := term.GetState(stdin)
	if err != nil {
		return "", errors.New("give the certificate's password in UNAVEZ_CERT_PASSWORD, or run this in a terminal")
	}
	fmt.Fprint(terminal.notes, "Certificate password: ")
	defer terminal.note("")
	// Ctrl+C does not end the read, so it is left behind.
	var password []byte
	typed := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(stdin)
		typed <- err
	}()
	select {
	case err := <-typed:
		return string(password), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted; nothing was changed"), term.Restore(stdin, echoing))
	}
}
