package simulator

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri/soap"
	"github.com/unavez/unavez/internal/testkit"
)

func do(s *Simulator, method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("Content-Type", soap.ContentType)
	w := httptest.NewRecorder()
	s.ServeHTTP(w, request)
	return w
}

func call(s *Simulator, service soap.Service, argument string) string {
	return do(s, "POST", "/"+service.Path, fmt.Sprintf(`%s<r:%s xmlns:r="%s"><%s>%s</%[4]s></r:%[2]s>%[6]s`,
		soap.Open, service.Operation, service.Namespace, service.Argument, argument, soap.Close)).Body.String()
}

func fixedClock() time.Time { return start }

func TestSOAPIsStrict(t *testing.T) {
	t.Parallel()
	s := New(Faults{}, fixedClock)
	const open, end = `<r:validarComprobante xmlns:r="http://ec.gob.sri.ws.recepcion">`, "</r:validarComprobante>"
	encoded := base64.StdEncoding.EncodeToString(build(t, "factura", 1).signed)
	for operation, want := range map[string]string{
		open + "<xml>\n  " + encoded[:76] + "\r\n\t" + encoded[76:] + "</xml>" + end:                      "RECIBIDA",
		`<validarComprobante xmlns="http://ec.gob.sri.ws.recepcion"><xml>AAAA</xml></validarComprobante>`: "in no namespace",
		"<validarComprobante><xml>AAAA</xml></validarComprobante>":                                        "unexpected operation",
		open:                              "not a SOAP 1.1 envelope",
		open + end:                        ">49<",
		open + "<xml>&lt;a/></xml>" + end: ">35<",
	} {
		if got := do(s, "POST", "/RecepcionComprobantesOffline", soap.Open+operation+soap.Close).Body.String(); !strings.Contains(got, want) {
			t.Errorf("want %q in %s", want, got)
		}
	}
	expect(t, do(s, "GET", "/RecepcionComprobantesOffline?wsdl", "").Code, http.StatusMethodNotAllowed)
	s.Script(Status, Redirect)
	w := do(s, "POST", "/ConsultaComprobante", soap.Open+`<r:consultarEstadoAutorizacionComprobante xmlns:r="http://ec.gob.sri.ws.consultas"/>`+soap.Close)
	expect(t, w.Header().Get("Location"), "https://127.0.0.1:1/")
}

// The replies have the elements of the SRI's, in the same order.
func TestRepliesHaveTheReferenceShape(t *testing.T) {
	t.Parallel()
	shape := func(reply string) string {
		return regexp.MustCompile(`>[^<]+`).ReplaceAllString(strings.TrimSpace(reply), ">")
	}
	s, doc := New(Faults{}, fixedClock), build(t, "factura", 1)
	check := func(name string, service soap.Service, argument string) {
		t.Helper()
		want, err := os.ReadFile(testkit.Shared(t, "sri", "replies", name+".xml"))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, shape(call(s, service, argument)), shape(string(want)))
	}
	encoded := base64.StdEncoding.EncodeToString(doc.signed)
	s.Script(Reception, Reject("52"))
	s.Script(Authorization, Normal, InProcess)
	check("autorizacion-zero", soap.Authorization, doc.clave)
	check("recepcion-recibida", soap.Reception, encoded)
	check("autorizacion-en-proceso", soap.Authorization, doc.clave)
	check("autorizacion-no-autorizado-52", soap.Authorization, doc.clave)
	check("recepcion-devuelta-35", soap.Reception, "AAAA")
	s.Authorize(doc.clave)
	check("recepcion-devuelta-43", soap.Reception, encoded)
	s.Annul(doc.clave)
	check("consulta-anulado", soap.Status, doc.clave)
	s.Script(Status, Fault)
	check("http500-fault", soap.Status, doc.clave)
}

func TestControls(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{}), build(t, "factura", 1)
	control := func(method, path, body string, status int, want string) {
		t.Helper()
		if w := do(r.Simulator, method, "/simulator/"+path, body); w.Code != status || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s %s: %d %s", method, path, w.Code, w.Body)
		}
	}
	control("GET", "documents", "", 200, "[]")
	control("PUT", "down", "true", 204, "")
	expect(t, r.submit(s), "network")
	control("PUT", "down", "false", 204, "")
	control("PUT", "stalled", "true", 204, "")
	expect(t, r.stall != nil, true)
	control("PUT", "stalled", "false", 204, "")
	control("PUT", "faults", `{"reject":1,"latency":"1ms"}`, 204, "")
	control("PUT", "faults", `{"drop":2}`, 400, "probability")
	control("PUT", "faults", `{"dorp":1}`, 400, "dorp")
	control("GET", "faults", "", 200, `"latency":"1ms"`)
	control("POST", "script/reception", `["return:65"]`, 204, "")
	control("POST", "script/reception", `["explode"]`, 400, "unknown step")
	control("POST", "script/status", `["busy"]`, 400, "step 1")
	control("POST", "script/other", `[]`, 400, "the service is")
	expect(t, r.submit(s)+r.submit(s)+r.query(s), "65RECIBIDA39")
	control("POST", "documents/"+s.clave+"/annul", "", 409, "no authorised")
	control("POST", "documents/"+s.clave+"/authorize", "", 204, "")
	control("POST", "documents/"+s.clave+"/annul", "", 204, "")
	control("GET", "documents", "", 200, `"state":"ANULADO","submissions":2,"versions":1,"info_adicional":{"Venta":"V-1"}`)
	control("GET", "submissions", "", 200, s.clave)
	control("GET", "calls", "", 200, `{"authorization":1,"reception":3,"status":0}`)
	control("POST", "numbers", `{"ruc":"`+ruc+`","cod_doc":"01","numero":"2"}`, 400, "numero")
	control("POST", "numbers", `{"ruc":"`+ruc+`","cod_doc":"01","numero":"001-001-000000002"}`, 204, "")
	expect(t, r.submit(build(t, "factura", 2)), "45")
}

func wellFormed(t *testing.T, reply string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(reply)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatalf("%v in %q", err, reply)
		}
	}
}

func FuzzDocument(f *testing.F) {
	for root := range bodies {
		unsigned, _, _ := bytes.Cut(build(f, root, 1).signed, []byte("<ds:Signature"))
		f.Add(append(unsigned, "</"+root+">"...))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s := New(Faults{}, fixedClock)
		wellFormed(t, call(s, soap.Reception, base64.StdEncoding.EncodeToString(text)))
		s.Documents()
		// A mutated document never gets past its signature.
		if doc, m := parse(text, true); m == nil && doc.checkStructure() == nil {
			doc.checkParty()
			doc.checkArithmetic()
		}
	})
}

func FuzzRequest(f *testing.F) {
	f.Add(soap.Open + `<r:autorizacionComprobante xmlns:r="http://ec.gob.sri.ws.autorizacion"><claveAccesoComprobante>1</claveAccesoComprobante></r:autorizacionComprobante>` + soap.Close)
	f.Add("stored:reject:39")
	f.Fuzz(func(t *testing.T, body string) {
		wellFormed(t, do(New(Faults{}, fixedClock), "POST", "/"+soap.Authorization.Path, body).Body.String())
		_ = new(Behaviour).UnmarshalText([]byte(body))
	})
}

// BenchmarkDocument submits and queries distinct documents, and reports the
// memory that each leaves behind.
func BenchmarkDocument(b *testing.B) {
	clave, encoded := make([]string, 1000), make([]string, 1000)
	for i := range encoded {
		s := build(b, "factura", i+1)
		clave[i], encoded[i] = s.clave, base64.StdEncoding.EncodeToString(s.signed)
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, trust := range []bool{true, false} {
		b.Run(fmt.Sprint("trust=", trust), func(b *testing.B) {
			var s *Simulator
			before := heap()
			for i := 0; b.Loop(); i = (i + 1) % len(encoded) {
				if i == 0 {
					s = New(Faults{Trust: trust}, fixedClock)
				}
				call(s, soap.Reception, encoded[i])
				if reply := call(s, soap.Authorization, clave[i]); !strings.Contains(reply, ">AUTORIZADO<") {
					b.Fatal(reply)
				}
			}
			b.ReportMetric((heap()-before)/float64(len(s.ledger.order)), "B/kept")
		})
	}
}
