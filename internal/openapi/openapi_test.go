package openapi_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pb33f/libopenapi"
	validator "github.com/pb33f/libopenapi-validator"

	"github.com/unavez/unavez/internal/api"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/openapi"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/wire"
)

func describe(t *testing.T) []byte {
	t.Helper()
	description, err := openapi.New().JSON()
	servertest.Must(t, err)
	return description
}

func newValidator(t *testing.T, description []byte) validator.Validator {
	t.Helper()
	document, err := libopenapi.NewDocument(description)
	servertest.Must(t, err)
	v, errs := validator.NewValidator(document)
	if errs != nil {
		t.Fatal(errs)
	}
	return v
}

func newRequest(method, path, body string) *http.Request {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("X-API-Key", "uv_test_x")
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	return request
}

func newResponse(status int, header http.Header, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}
}

func TestIsValidOpenAPI31(t *testing.T) {
	t.Parallel()
	if ok, faults := newValidator(t, describe(t)).ValidateDocument(); !ok {
		t.Fatalf("%v", faults)
	}
}

func TestPathsAreTheServers(t *testing.T) {
	t.Parallel()
	want := slices.Concat(api.Patterns(wire.Emitoo), api.Patterns(wire.Golem), []string{"GET /healthz", "GET /readyz"})
	ids := map[string]bool{}
	for path, item := range openapi.New().Paths {
		for method, operation := range item {
			at := slices.Index(want, strings.ToUpper(method)+" "+path)
			if at < 0 || ids[operation.ID] {
				t.Fatalf("%s %s is not served, or repeats the id %s", method, path, operation.ID)
			}
			want, ids[operation.ID] = slices.Delete(want, at, at+1), true
		}
	}
	if len(want) > 0 {
		t.Errorf("not described: %q", want)
	}
}

// The kinds of error are loose variables, so only their source lists them all.
func TestEveryErrorCodeIsDescribed(t *testing.T) {
	t.Parallel()
	file, err := parser.ParseFile(token.NewFileSet(), testkit.Root("internal", "wire", "problem.go"), nil, 0)
	servertest.Must(t, err)
	description, kinds := string(describe(t)), 0
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok {
			continue
		}
		if name, ok := literal.Type.(*ast.Ident); !ok || name.Name != "Kind" {
			continue
		}
		kinds++
		for _, field := range literal.Elts[2:] {
			if code := field.(*ast.BasicLit).Value; code != `""` && !strings.Contains(description, `"code":`+code) {
				t.Errorf("no response has the code %s", code)
			}
		}
	}
	if kinds != len(openapi.Causes) {
		t.Errorf("%d kinds of error, and %d causes", kinds, len(openapi.Causes))
	}
}

func TestExamplesFitTheirSchemas(t *testing.T) {
	t.Parallel()
	d := openapi.New()
	v := newValidator(t, describe(t))
	text := func(example any) string {
		body, err := json.Marshal(example)
		servertest.Must(t, err)
		return string(body)
	}
	checked := map[string]bool{}
	for path, item := range d.Paths {
		for method, operation := range item {
			method, path := strings.ToUpper(method), strings.Replace(path, "{id}", "x", 1)
			if body := operation.RequestBody; body != nil && body.Content["application/json"].Example != nil {
				if ok, faults := v.ValidateHttpRequestSync(newRequest(method, path, text(body.Content["application/json"].Example))); !ok {
					t.Errorf("%s %s: %v", method, path, faults)
				}
			}
			for code, response := range operation.Responses {
				if name := strings.TrimPrefix(response.Ref, "#/components/responses/"); name != "" && !checked[name] {
					response, checked[name] = d.Components.Responses[name], true
				}
				for mediaType, media := range response.Content {
					examples := []any{media.Example}
					for _, named := range media.Examples {
						examples = append(examples, named.Value)
					}
					for _, example := range slices.DeleteFunc(examples, func(e any) bool { return e == nil }) {
						status, _ := strconv.Atoi(code)
						answer := newResponse(status, http.Header{"Content-Type": {mediaType}}, text(example)) //nolint:bodyclose // in memory
						if ok, faults := v.ValidateHttpResponse(newRequest(method, path, ""), answer); !ok {
							t.Errorf("%s %s %s: %v", method, path, code, faults)
						}
					}
				}
			}
		}
	}
}

func TestSchemasRefuseWhatTheServerRefuses(t *testing.T) {
	t.Parallel()
	env := servertest.Start(t, database.Options{Dir: t.TempDir()})
	v := newValidator(t, describe(t))
	for name, change := range map[string][2]string{
		"unknown member": {`"razon_social"`, `"razon"`},
		"missing member": {`"cantidad":1,`, ``},
		"zero":           {`"cantidad":1`, `"cantidad":0`},
		"negative":       {`75.0`, `-75.0`},
		"over maximum":   {`"cantidad":1`, `"cantidad":1,"descuento_porcentaje":101`},
		"too long":       {`LIC-1`, strings.Repeat("x", 26)},
		"past default":   {`Licencia`, strings.Repeat("x", 301)},
		"not digits":     {`"detalles"`, `"pagos":[{"forma_pago":"tarjeta"}],"detalles"`},
	} {
		body := strings.Replace(servertest.Factura, change[0], change[1], 1)
		env.Post("/api/v1/facturas/validar", body).Want(http.StatusUnprocessableEntity)
		if ok, _ := v.ValidateHttpRequestSync(newRequest(http.MethodPost, "/api/v1/facturas", body)); ok {
			t.Errorf("%s: the schema admits it", name)
		}
	}
}

func TestServed(t *testing.T) {
	t.Parallel()
	env := servertest.Start(t, database.Options{Dir: t.TempDir()})
	env.Secret = ""
	served := env.Get("/openapi.json").Want(http.StatusOK)
	if served.Body != string(describe(t)) || !jsontext.Value(served.Body).IsValid() || served.Header.Get("Content-Type") != "application/json" {
		t.Errorf("/openapi.json is not the description: %v", served.Header)
	}

	page := env.Get("/docs").Want(http.StatusOK).Body
	for _, link := range regexp.MustCompile(`(?:href=|src=|url\()"?([^")]*)`).FindAllStringSubmatch(page, -1) {
		if anchor, inside := strings.CutPrefix(link[1], "#"); inside && !strings.Contains(page, `id="`+anchor+`"`) || !inside && link[1] != "openapi.json" {
			t.Errorf("the link %s leads outside or nowhere", link[1])
		}
	}
	for path := range openapi.New().Paths {
		if !strings.Contains(page, "<code>"+path+"</code>") {
			t.Errorf("the page lacks %s", path)
		}
	}
	if strings.Contains(page, "<autorizacion>") || !strings.Contains(page, "&lt;autorizacion&gt;") {
		t.Error("a description became markup")
	}
}
