package comprobante_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

func TestEmisorAsTyped(t *testing.T) {
	t.Parallel()
	got, err := c.Emisor{
		RUC: "179000000 1-001", RazonSocial: " Mi\tTienda ", DirMatriz: "Quito\r\n", Direcciones: map[string]string{"2": " Loja"},
		ObligadoContabilidad: "Sí", FormaPago: "1", ContribuyenteEspecial: "36", AgenteRetencion: "NAC-DNCRASC20-00000001", Rimpe: "Negocio Popular",
	}.Clean()
	want := c.Emisor{
		RUC: "1790000001001", RazonSocial: "Mi Tienda", DirMatriz: "Quito", Direcciones: map[string]string{"002": "Loja"},
		ObligadoContabilidad: "SI", FormaPago: "01", ContribuyenteEspecial: "036", AgenteRetencion: "1", Rimpe: "negocio-popular",
	}
	again, _ := got.Clean()
	if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(again, want) {
		t.Errorf("got %+v, %v; then %+v", got, err, again)
	}
}

func TestEmisorErrorsNameEveryField(t *testing.T) {
	t.Parallel()
	_, err := c.Emisor{
		RUC: "991234567001", NombreComercial: strings.Repeat("x", 301), Direcciones: map[string]string{"0": "x", "2": "a", "002": "b"},
		ObligadoContabilidad: "tal vez", FormaPago: "2", ContribuyenteEspecial: "N° 5", AgenteRetencion: "123456789", Rimpe: "si", RUCProveedor: "1790000001002",
	}.Clean()
	contains(t, fmt.Sprint(err), "leading zero", "name (razón social) is required", "has 301 characters", "address is required", `establishment "0"`, "two addresses",
		"si or no", "01, 15", "contribuyente especial", "agente de retención", "negocio-popular", `provider RUC "1790000001002"`)
}
