package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/ride"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
)

type companyCommands struct {
	Add  companyAdd  `cmd:"" help:"Add a company. Needs --ruc, --name, --address and --cert."`
	Set  companySet  `cmd:"" help:"Change a company, or load its renewed certificate. An empty value clears an optional one."`
	List companyList `cmd:"" help:"List the companies."`
}

type companyFlags struct {
	Store                 storeFlags `embed:""`
	RUC                   rucFlag    `name:"ruc" placeholder:"RUC" required:"" help:"The company's RUC."`
	Name                  *string    `help:"Razón social, as the SRI has it."`
	Address               *string    `help:"Address of the head office."`
	Cert                  string     `placeholder:"FILE.p12" help:"Signing certificate. Its password comes from UNAVEZ_CERT_PASSWORD or a prompt."`
	ObligadoContabilidad  *string    `placeholder:"si|no" help:"Whether the company must keep accounts. Needed for produccion."`
	Payment               *string    `placeholder:"CODE" help:"Default payment form, such as 01 (cash) or 20 (bank). Needed for produccion."`
	TradeName             *string    `help:"Nombre comercial."`
	Branch                []string   `sep:"none" placeholder:"002=ADDRESS" help:"Address of an establishment. May be repeated."`
	Logo                  *string    `placeholder:"FILE" help:"PNG or JPEG for the RIDE."`
	ContribuyenteEspecial *string    `placeholder:"NUMBER" help:"Resolution that made it a contribuyente especial."`
	AgenteRetencion       *string    `placeholder:"NUMBER" help:"Resolution that made it an agente de retención."`
	GranContribuyente     *string    `placeholder:"NUMBER" help:"Resolution that made it a gran contribuyente."`
	Rimpe                 *string    `placeholder:"emprendedor|negocio-popular" help:"Its RIMPE regime."`
	ProviderRUC           *string    `name:"provider-ruc" placeholder:"RUC" help:"RUC of whoever provides it this system."`
	KeyTTL                *ttlFlag   `name:"key-ttl" placeholder:"24h" help:"Life of an idempotency key: a duration, or forever."`
}

type companyAdd struct {
	Company companyFlags `embed:""`
}

func (c *companyAdd) Run(ctx context.Context, terminal *console) error {
	f := &c.Company
	if f.Name == nil || f.Address == nil || f.Cert == "" {
		return errors.New("company add needs --name, --address and --cert")
	}
	change, err := f.change(ctx, terminal)
	if err != nil {
		return err
	}
	if err := f.Store.create(ctx, func(a admin) error { return a.AddCompany(ctx, string(f.RUC), change) }); err != nil {
		return err
	}
	terminal.print("Added %s. Next: unavez key create --ruc %[1]s --env pruebas", f.RUC)
	return nil
}

type companySet struct {
	Company companyFlags `embed:""`
}

func (c *companySet) Run(ctx context.Context, terminal *console) error {
	f := &c.Company
	for _, fact := range []*string{f.ObligadoContabilidad, f.Payment} {
		if fact != nil && strings.TrimSpace(*fact) == "" {
			return errors.New("--obligado-contabilidad and --payment can be changed but not cleared")
		}
	}
	change, err := f.change(ctx, terminal)
	if err != nil {
		return err
	}
	if err := f.Store.open(ctx, func(a admin) error { return a.SetCompany(ctx, string(f.RUC), change) }); err != nil {
		return err
	}
	terminal.print("Updated %s.", f.RUC)
	return nil
}

func (f *companyFlags) change(ctx context.Context, terminal *console) (change tenants.CompanyChange, err error) {
	branches := map[string]string{}
	for _, branch := range f.Branch {
		code, address, found := strings.Cut(branch, "=")
		series, err := comprobante.ParseSeries(code + "-001")
		if !found || err != nil {
			return change, fmt.Errorf("--branch %q is not like 002=ADDRESS", branch)
		}
		branches[series.Establecimiento] = address
	}
	change.Edit, change.KeyTTL = func(e *comprobante.Emisor) { f.edit(e, branches) }, (*time.Duration)(f.KeyTTL)
	if f.Logo != nil {
		logo, err := readLogo(*f.Logo)
		if err != nil {
			return change, fmt.Errorf("--logo: %w", err)
		}
		change.Logo = &logo
	}
	if f.Cert != "" {
		change.Signer, err = f.readCertificate(ctx, terminal)
	}
	return change, err
}

func (f *companyFlags) edit(e *comprobante.Emisor, branches map[string]string) {
	for field, flag := range map[*string]*string{
		&e.RazonSocial: f.Name, &e.DirMatriz: f.Address, &e.NombreComercial: f.TradeName,
		&e.ObligadoContabilidad: f.ObligadoContabilidad, &e.FormaPago: f.Payment, &e.Rimpe: f.Rimpe,
		&e.ContribuyenteEspecial: f.ContribuyenteEspecial, &e.AgenteRetencion: f.AgenteRetencion,
		&e.GranContribuyente: f.GranContribuyente, &e.RUCProveedor: f.ProviderRUC,
	} {
		if flag != nil {
			*field = *flag
		}
	}
	if e.Direcciones == nil {
		e.Direcciones = map[string]string{}
	}
	maps.Copy(e.Direcciones, branches)
	maps.DeleteFunc(e.Direcciones, func(_, address string) bool { return address == "" })
}

func readLogo(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ride.PrepareLogo(image)
}

type companyList struct {
	List listFlags `embed:""`
}

type companyRow struct {
	ID string `json:"id"`
	comprobante.Emisor
	KeyTTL             string    `json:"key_ttl"`
	CertificateExpires time.Time `json:"certificate_expires"`
}

func (r companyRow) cells() []any {
	return []any{r.RUC, r.RazonSocial, r.CertificateExpires.Format(time.DateOnly), r.KeyTTL}
}

func (c *companyList) Run(ctx context.Context, terminal *console) error {
	return list(ctx, c.List, terminal, "RUC, NAME, CERTIFICATE UNTIL, KEY TTL", func(q database.Querier) (rows []companyRow, err error) {
		companies, err := store.Companies(q)
		for _, company := range companies {
			rows = append(rows, companyRow{company.Emisor.RUC, company.Emisor, ttlFlag(company.KeyTTL).String(), wire.Time(company.NotAfter)})
		}
		return rows, err
	})
}
