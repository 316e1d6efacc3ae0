package comprobante

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Emisor is the issuing company, as its comprobantes describe it.
type Emisor struct {
	RUC             string `json:"ruc"`
	RazonSocial     string `json:"razon_social"`
	NombreComercial string `json:"nombre_comercial,omitzero"`
	DirMatriz       string `json:"dir_matriz"`
	// Direcciones holds branch addresses by establecimiento, such as "002".
	Direcciones map[string]string `json:"direcciones,omitempty"`
	// ObligadoContabilidad is "SI", "NO" or, until stated, "".
	ObligadoContabilidad string `json:"obligado_contabilidad,omitzero"`
	// FormaPago is the default payment form. Until it is set, pruebas uses 20.
	FormaPago string `json:"forma_pago,omitzero"`
	// ContribuyenteEspecial, AgenteRetencion and GranContribuyente are the
	// numbers of the resolutions that made the company so.
	ContribuyenteEspecial string `json:"contribuyente_especial,omitzero"`
	AgenteRetencion       string `json:"agente_retencion,omitzero"`
	GranContribuyente     string `json:"gran_contribuyente,omitzero"`
	// Rimpe is "", "emprendedor" or "negocio-popular".
	Rimpe string `json:"rimpe,omitzero"`
	// RUCProveedor is the RUC of whoever provides the invoicing system.
	RUCProveedor string `json:"ruc_proveedor,omitzero"`
}

var rimpeLegends = map[string]string{
	"emprendedor":     "CONTRIBUYENTE RÉGIMEN RIMPE",
	"negocio-popular": "CONTRIBUYENTE NEGOCIO POPULAR - RÉGIMEN RIMPE",
}

var (
	issuerRUC       = regexp.MustCompile(`^[0-9]{10}001$`)
	specialTaxpayer = regexp.MustCompile(`^[A-Za-z0-9]{3,13}$`)
	// paymentForm is what the schemas admit, whatever a catalogue lists.
	paymentForm = regexp.MustCompile(`^(0[1-9]|1[0-9]|2[01])$`)
)

// Clean normalises what an operator typed and checks it against the schemas.
// The error names every field at fault.
func (e Emisor) Clean() (Emisor, error) {
	var errs []error
	field := func(name string, value *string, required bool, clean func(string) (string, error)) {
		typed := CleanText(*value)
		*value = typed
		if typed == "" {
			if required {
				errs = append(errs, fmt.Errorf("%s is required", name))
			}
			return
		}
		var err error
		if *value, err = clean(typed); err != nil {
			errs = append(errs, fmt.Errorf("%s %.40q %w", name, typed, err))
		}
	}
	field("RUC", &e.RUC, true, cleanIssuerRUC)
	field("name (razón social)", &e.RazonSocial, true, fitText)
	field("trade name", &e.NombreComercial, false, fitText)
	field("address", &e.DirMatriz, true, fitText)
	field("obligado contabilidad", &e.ObligadoContabilidad, false, cleanSiNo)
	field("payment form", &e.FormaPago, false, cleanFormaPago)
	field("contribuyente especial", &e.ContribuyenteEspecial, false, cleanSpecialTaxpayer)
	field("agente de retención", &e.AgenteRetencion, false, cleanRetentionAgent)
	field("gran contribuyente", &e.GranContribuyente, false, fitText)
	field("RIMPE", &e.Rimpe, false, cleanRimpe)
	field("provider RUC", &e.RUCProveedor, false, cleanIssuerRUC)

	typed := e.Direcciones
	e.Direcciones = nil
	for _, key := range slices.Sorted(maps.Keys(typed)) {
		code, ok := serial(key, 3)
		address := typed[key]
		field("address of establishment "+key, &address, true, fitText)
		if other, repeated := e.Direcciones[code]; !ok {
			errs = append(errs, fmt.Errorf("establishment %.40q must be a number from 1 to 999", key))
		} else if repeated && other != address {
			errs = append(errs, fmt.Errorf("establishment %s has two addresses", code))
		}
		if e.Direcciones == nil {
			e.Direcciones = map[string]string{}
		}
		e.Direcciones[code] = address
	}
	if len(errs) > 0 {
		return Emisor{}, errors.Join(errs...)
	}
	return e, nil
}

func fitText(text string) (string, error) {
	if length := textLength(text); length > maxText {
		return "", fmt.Errorf("has %d characters; the SRI admits %d", length, maxText)
	}
	return text, nil
}

func cleanIssuerRUC(text string) (string, error) {
	ruc := CleanIdentificacion(text)
	switch {
	case issuerRUC.MatchString(ruc):
		return ruc, nil
	case issuerRUC.MatchString("0" + ruc):
		return "", errors.New("has 12 digits; it may have lost its leading zero")
	}
	return "", errors.New("must be 13 digits that end in 001")
}

func cleanSiNo(text string) (string, error) {
	yes, ok := truth[keyword(text)]
	if !ok {
		return "", errors.New("must be si or no")
	}
	return siNo(yes), nil
}

var truth = map[string]bool{"si": true, "yes": true, "true": true, "1": true, "no": false, "false": false, "0": false}

func cleanFormaPago(text string) (string, error) {
	code, _ := padDigits(text, 2)
	if DefaultCatalog().FormaPago(code) == "" {
		return "", fmt.Errorf("must be one of %s", strings.Join(DefaultCatalog().codes(tablePago), ", "))
	}
	return code, nil
}

func cleanSpecialTaxpayer(text string) (string, error) {
	if len(text) < 3 {
		text, _ = padDigits(text, 3)
	}
	if !specialTaxpayer.MatchString(text) {
		return "", errors.New("must be the resolution's number: 3 to 13 digits or letters")
	}
	return text, nil
}

func cleanRetentionAgent(text string) (string, error) {
	// The whole name of a resolution, NAC-DNCRASC20-00000001, ends in its number.
	number, ok := serial(text[strings.LastIndexByte(text, '-')+1:], 8)
	if !ok {
		return "", errors.New("must be the resolution's number, of up to 8 digits")
	}
	return strings.TrimLeft(number, "0"), nil
}

func cleanRimpe(text string) (string, error) {
	regime := strings.ReplaceAll(keyword(text), "_", "-")
	if rimpeLegends[regime] == "" {
		return "", errors.New("must be emprendedor or negocio-popular")
	}
	return regime, nil
}
