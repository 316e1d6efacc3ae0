package sri

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/unavez/unavez/internal/sri/soap"
	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/xades"
)

const (
	clave      = "0301202701179999999900110010010000001231234567812"
	otherClave = "0301202701179999999900110010010000001241234567818"
)

var document = []byte("<factura><claveAcceso>" + clave + "</claveAcceso></factura>")

func wrap(s soap.Service, content string) string {
	return fmt.Sprintf(`%s<n:%sResponse xmlns:n="%s"><%s>%s</%[4]s></n:%[2]sResponse>%[6]s`, soap.Open, s.Operation, s.Namespace, s.Wrapper, content, soap.Close)
}

func entry(content string) string {
	return "<autorizaciones><autorizacion>" + content + "</autorizacion></autorizaciones>"
}

func mensaje(code, text string) string {
	return "<mensajes><mensaje><identificador>" + code + "</identificador><mensaje>" + text + "</mensaje></mensaje></mensajes>"
}

func returned(clave, messages string) string {
	return "<estado>DEVUELTA</estado><comprobantes><comprobante><claveAcceso>" + clave + "</claveAcceso>" + messages + "</comprobante></comprobantes>"
}

// ask calls a service that gives a fixed reply, and sums up the result in a line.
func ask(t *testing.T, service soap.Service, status int, body string) string {
	t.Helper()
	c := serve(t, replying(status, body))
	var summary string
	var err error
	switch service {
	case soap.Reception:
		var r Reception
		r, err = c.Submit(t.Context(), document)
		summary = fmt.Sprint(r.Received, codes(r.Messages))
	case soap.Authorization:
		var list []Authorization
		list, err = c.Authorizations(t.Context(), clave)
		for _, a := range list {
			summary += fmt.Sprintf("%s%v %t %s;", a.State, codes(a.Messages), a.Numero == clave, a.Fecha.UTC().Format("2006-01-02 15:04:05.999"))
		}
	default:
		var s Status
		s, err = c.Status(t.Context(), clave)
		summary = string(s)
	}
	if err != nil {
		return "error " + kindOf(t, err)
	}
	return summary
}

func codes(messages []Message) (list []string) {
	for _, m := range messages {
		list = append(list, m.Codigo)
	}
	return list
}

func kindOf(t *testing.T, err error) string {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Text == "" || strings.Contains(e.Text, clave) || strings.Contains(e.Text, "java") {
		t.Fatalf("want an *Error with a public text, got %#v", err)
	}
	return e.Kind
}

func reference(t *testing.T, name string) string {
	t.Helper()
	body, err := os.ReadFile(testkit.Shared(t, "sri", "replies", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

const noDate = "0001-01-01 00:00:00"

func TestReferenceReplies(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		service soap.Service
		status  int
		want    string
	}{
		"recepcion-recibida.xml":              {soap.Reception, 200, "true []"},
		"recepcion-devuelta-35.xml":           {soap.Reception, 200, "false [35]"},
		"recepcion-devuelta-43.xml":           {soap.Reception, 200, "false [43]"},
		"recepcion-devuelta-70.xml":           {soap.Reception, 200, "false [70]"},
		"autorizacion-autorizado-escaped.xml": {soap.Authorization, 200, "AUTORIZADO[] true 2027-01-03 15:15:03;"},
		"autorizacion-no-autorizado-52.xml":   {soap.Authorization, 200, "NO AUTORIZADO[52] false 2027-01-03 15:15:03;"},
		"autorizacion-several-cdata.xml":      {soap.Authorization, 200, "NO AUTORIZADO[39] false 2027-01-03 15:15:02.12;AUTORIZADO[60] true 2027-01-03 15:20:41.997;"},
		"autorizacion-en-proceso.xml":         {soap.Authorization, 200, "EN PROCESO[] false " + noDate + ";"},
		"autorizacion-zero.xml":               {soap.Authorization, 200, ""},
		"consulta-anulado.xml":                {soap.Status, 200, "ANULADO"},
		"http302-redirect.html":               {soap.Reception, 302, "error redirect"},
		"http500-fault.xml":                   {soap.Authorization, 500, "error fault"},
	}
	files, err := os.ReadDir(testkit.Shared(t, "sri", "replies"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		c, ok := cases[file.Name()]
		if !ok {
			t.Errorf("%s has no case", file.Name())
		} else if got := ask(t, c.service, c.status, reference(t, file.Name())); got != c.want {
			t.Errorf("%s: got %q, want %q", file.Name(), got, c.want)
		}
	}
}

// A signature that still verifies shows that the document came out unchanged.
func TestComprobanteIsDecodedOnce(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"autorizacion-autorizado-escaped.xml", "autorizacion-several-cdata.xml"} {
		list, err := serve(t, replying(200, reference(t, name))).Authorizations(t.Context(), clave)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := xades.Verify(list[len(list)-1].Comprobante); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMessageKeepsItsLines(t *testing.T) {
	t.Parallel()
	list, err := serve(t, replying(200, reference(t, "autorizacion-no-autorizado-52.xml"))).Authorizations(t.Context(), clave)
	if err != nil {
		t.Fatal(err)
	}
	if m := list[0].Messages[0]; m.Tipo != "ERROR" || m.Mensaje != "ERROR EN DIFERENCIAS" ||
		!strings.HasPrefix(m.Detalle, "--- Inventario") || !strings.Contains(m.Detalle, "Factura:\n\tEl valor") {
		t.Errorf("got %+v", m)
	}
}

var oddReplies = []struct {
	name          string
	service       soap.Service
	content, want string
}{
	{"received with a warning", soap.Reception, "<estado> recibida\n</estado><comprobantes><comprobante>" + mensaje("60", "") + "</comprobante></comprobantes>", "true [60]"},
	{"returned with no message", soap.Reception, returned(clave, "<mensajes><mensaje/></mensajes>"), "error malformed"},
	{"another clave returned", soap.Reception, returned(otherClave, mensaje("35", "")), "error mismatch"},
	{"no state", soap.Reception, "", "error malformed"},
	{"ficha's spelling", soap.Authorization, entry("<estado>RECHAZADO</estado>" + mensaje("46", "")), "NO AUTORIZADO[46] false " + noDate + ";"},
	{"unknown state", soap.Authorization, entry("<estado>PPR</estado>"), "EN PROCESO[] false " + noDate + ";"},
	{"no number, bad date", soap.Authorization, entry("<estado>AUTORIZADO</estado><fechaAutorizacion>ayer</fechaAutorizacion>"), "AUTORIZADO[] true " + noDate + ";"},
	{"date with no zone", soap.Authorization, entry("<estado>AUTORIZADO</estado><fechaAutorizacion>2027-01-03T20:00:00.5</fechaAutorizacion>"), "AUTORIZADO[] true 2027-01-04 01:00:00.5;"},
	{"malformed clave", soap.Authorization, entry("<estado>RECHAZADA</estado>" + mensaje("80", "")), "error query"},
	{"another clave asked", soap.Authorization, "<claveAccesoConsultada>" + otherClave + "</claveAccesoConsultada>" + entry("<estado>AUTORIZADO</estado>"), "error mismatch"},
	{"another number", soap.Authorization, entry("<estado>AUTORIZADO</estado><numeroAutorizacion>" + otherClave + "</numeroAutorizacion>"), "error mismatch"},
	{"another document", soap.Authorization, entry("<estado>NO AUTORIZADO</estado><comprobante><![CDATA[<claveAcceso>" + otherClave + "</claveAcceso>]]></comprobante>"), "error mismatch"},
	{"zero with no count", soap.Authorization, "<claveAccesoConsultada>" + clave + "</claveAccesoConsultada><autorizaciones/>", ""},
	{"count with no entry", soap.Authorization, "<numeroComprobantes>1</numeroComprobantes>", "error malformed"},
	{"empty wrapper", soap.Authorization, "", "error malformed"},
	{"authorised", soap.Status, "<estadoAutorizacion>AUTORIZADO</estadoAutorizacion>", string(StatusAuthorized)},
	{"refused", soap.Status, "<estadoAutorizacion>NO AUTORIZADO</estadoAutorizacion>", string(StatusRefused)},
	{"annulling", soap.Status, "<estadoAutorizacion>PENDIENTE DE ANULAR</estadoAutorizacion>", string(StatusAnnulling)},
	{"code 99", soap.Status, "<estadoConsulta>RECHAZADA</estadoConsulta>" + mensaje("99", ""), string(StatusUnknown)},
	{"code 80", soap.Status, "<estadoConsulta>RECHAZADA</estadoConsulta>" + mensaje("80", ""), "error query"},
	{"another annulled", soap.Status, "<claveAcceso>" + otherClave + "</claveAcceso><estadoAutorizacion>ANULADO</estadoAutorizacion>", "error mismatch"},
	{"no status", soap.Status, "", "error malformed"},
}

func TestOddReplies(t *testing.T) {
	t.Parallel()
	for _, c := range oddReplies {
		if got := ask(t, c.service, 200, wrap(c.service, c.content)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRepliesThatSayNothing(t *testing.T) {
	t.Parallel()
	received := wrap(soap.Reception, "<estado>RECIBIDA</estado>")
	for _, c := range []struct {
		name       string
		status     int
		body, want string
	}{
		{"empty", 200, "", KindMalformed},
		{"HTML", 200, "<html><body>Mantenimiento<br></body></html>", KindMalformed},
		{"cut short", 200, received[:len(received)-5], KindMalformed},
		{"another service", 200, wrap(soap.Status, "<estado>RECIBIDA</estado>"), KindMalformed},
		{"oversized", 200, received + strings.Repeat(" ", maxReply), KindMalformed},
		{"fault with 200", 200, soap.Open + "<soap:Fault><faultstring>java</faultstring></soap:Fault>" + soap.Close, KindFault},
		{"gateway", 503, received, KindHTTP},
	} {
		if got := ask(t, soap.Reception, c.status, c.body); got != "error "+c.want {
			t.Errorf("%s: got %q, want %s", c.name, got, c.want)
		}
	}
}

func TestForbiddenBytesDoNotHideTheVerdict(t *testing.T) {
	t.Parallel()
	got, err := serve(t, replying(200, wrap(soap.Reception, returned("N/A", mensaje("35", "inv\xe1lido\x00ya"))))).Submit(t.Context(), document)
	want := Reception{Messages: []Message{{Codigo: "35", Mensaje: "inv\uFFFDlido ya"}}}
	if err != nil || !reflect.DeepEqual(got, want) || !got.Has("35") || got.Has("43") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAuthorizedXML(t *testing.T) {
	t.Parallel()
	signed := []byte(`<factura a="]]>">Ñandú &amp; ]]]>]]></factura>`)
	var got struct {
		autorizacion
		XMLName  xml.Name `xml:"autorizacion"`
		Ambiente string   `xml:"ambiente"`
	}
	if err := xml.Unmarshal(AuthorizedXML("<1>", time.Date(2027, 1, 3, 1, 30, 0, 0, time.UTC), "produccion", signed), &got); err != nil {
		t.Fatal(err)
	}
	if got.Estado != "AUTORIZADO" || got.Numero != "<1>" || got.Fecha != "2027-01-02T20:30:00-05:00" ||
		got.Ambiente != "PRODUCCIÓN" || !bytes.Equal(got.Comprobante, signed) {
		t.Errorf("got %+v", got)
	}
	if file := AuthorizedXML(clave, time.Time{}, "pruebas", signed); !bytes.Contains(file, []byte("</numeroAutorizacion><ambiente>PRUEBAS<")) {
		t.Errorf("with no date: %s", file)
	}
}

func FuzzReply(f *testing.F) {
	for _, c := range oddReplies {
		f.Add([]byte(wrap(c.service, c.content)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, service := range []soap.Service{soap.Reception, soap.Authorization, soap.Status} {
			r, err := readReply(service, http.StatusOK, bytes.Clone(body))
			if err != nil {
				kindOf(t, err)
				continue
			}
			reception, err := r.reception(clave)
			if err == nil && !reception.Received && len(reception.Messages) == 0 {
				t.Fatal("returned with no message")
			}
			list, _ := r.authorizations(clave)
			status, _ := r.status(clave)
			text := fmt.Sprint(reception, status)
			for _, a := range list {
				text += fmt.Sprint(a.Numero, a.Messages, string(a.Comprobante))
			}
			if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Fatalf("unstorable text %q", text)
			}
		}
	})
}

// BenchmarkDocument is the client's own work for one document: two requests
// built and two replies read.
func BenchmarkDocument(b *testing.B) {
	line := `<ds:Digest Algorithm="http://www.w3.org/2000/09/xmldsig#sha1">Café</ds:Digest><valor>1.50</valor>`
	escaper := strings.NewReplacer("<", "&lt;", ">", "&gt;")
	for _, size := range []int{6_500, 300_000} {
		signed := append(bytes.Clone(document), strings.Repeat(line, size/len(line))...)
		received := []byte(wrap(soap.Reception, "<estado>RECIBIDA</estado><comprobantes/>"))
		authorized := []byte(wrap(soap.Authorization, "<claveAccesoConsultada>"+clave+"</claveAccesoConsultada><numeroComprobantes>1</numeroComprobantes>"+
			entry("<estado>AUTORIZADO</estado><numeroAutorizacion>"+clave+"</numeroAutorizacion><fechaAutorizacion>2027-01-03T10:15:03-05:00</fechaAutorizacion>"+
				"<ambiente>PRUEBAS</ambiente><comprobante>"+escaper.Replace(string(signed))+"</comprobante>"+mensaje("60", "PRUEBAS"))))
		b.Run(fmt.Sprint(size, "B"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				submission(signed)
				query(soap.Authorization, clave)
				first, err1 := readReply(soap.Reception, 200, received)
				second, err2 := readReply(soap.Authorization, 200, authorized)
				if err := errors.Join(err1, err2); err != nil {
					b.Fatal(err)
				}
				_, err1 = first.reception(claveOf(signed))
				_, err2 = second.authorizations(clave)
				if err := errors.Join(err1, err2); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
