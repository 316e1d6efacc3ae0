package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
)

// These flag values take what people type: any letter case, accents, spaces and dashes.

type rucFlag string

func (r *rucFlag) UnmarshalText(text []byte) error {
	*r = rucFlag(comprobante.CleanIdentificacion(string(text)))
	return nil
}

type ambienteFlag struct{ comprobante.Ambiente }

func (a *ambienteFlag) UnmarshalText(text []byte) error {
	a.Ambiente = comprobante.Ambiente(store.FoldName(strings.TrimSpace(string(text))))
	if !slices.Contains(comprobante.Ambientes, a.Ambiente) {
		return fmt.Errorf("%q is not pruebas or produccion", text)
	}
	return nil
}

type tipoFlag struct{ comprobante.Tipo }

func (t *tipoFlag) UnmarshalText(text []byte) error {
	if t.Tipo = comprobante.TipoNamed(store.FoldName(strings.TrimSpace(string(text)))); t.Tipo == "" {
		return fmt.Errorf("%q is not facturas, notas-credito, retenciones, notas-debito, guias-remision or liquidaciones-compra", text)
	}
	return nil
}

type seriesFlag string

func (s *seriesFlag) UnmarshalText(text []byte) error {
	series, err := comprobante.ParseSeries(string(text))
	*s = seriesFlag(series.String())
	return err
}

// ttlFlag is a duration, or zero for "forever".
type ttlFlag time.Duration

func (t *ttlFlag) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "forever") {
		*t = 0
		return nil
	}
	ttl, err := time.ParseDuration(string(text))
	if err != nil || ttl < time.Second {
		return errors.New("give a duration of a second or more, such as 24h or 720h, or forever")
	}
	*t = ttlFlag(ttl)
	return nil
}

func (t ttlFlag) String() string {
	if t == 0 {
		return "forever"
	}
	return time.Duration(t).String()
}

// ratesFlags add the operator's tax rates to the built-in ones.
type ratesFlags struct {
	Rates string `placeholder:"FILE" help:"A CSV file of tax rates to add to the built-in catalogues."`
}

func (f ratesFlags) catalog() (*comprobante.Catalog, error) {
	if f.Rates == "" {
		return comprobante.DefaultCatalog(), nil
	}
	content, err := os.ReadFile(f.Rates)
	if err != nil {
		return nil, err
	}
	catalog, err := comprobante.LoadCatalog(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Rates, err)
	}
	return catalog, nil
}
