package sdk_test

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/testkit"
)

// The providers' pages on idempotency, as they were published.
const (
	emitooPage = "000_f4e285311a83e7be.txt"
	golemPage  = "001_802d65985016d571.txt"
)

// excerpt returns the first part of a text that matches a pattern, or its group.
func excerpt(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(strings.ReplaceAll(text, "\r\n", "\n"))
	if match == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return match[len(match)-1]
}

// runTwice runs a program as a user would, and again as after a crash.
func (d driver) runTwice(t *testing.T, file, source string) (printed string) {
	t.Helper()
	program := d.project.program(t, d.project.write(t, file, source))
	configured := d.project.with("UNAVEZ_URL="+d.env.URL, "UNAVEZ_API_KEY="+d.env.Secret)
	configured.run(t, program...)
	printed = configured.run(t, program...)
	d.wantComprobantes(t, 1)
	return printed
}

// testSnippet runs Emitoo's example for the language, with only the names changed.
func testSnippet(t *testing.T, d driver) {
	page := strings.NewReplacer("Emitoo", "Unavez", "emitoo", "unavez", "EMITOO", "UNAVEZ").Replace(readFile(t, testkit.Shared(t, "seeds", emitooPage)))
	source := map[string]string{
		"typescript": excerpt(t, page, `import \{.*?\n\);`) + "\nconsole.log(factura.totales.importe_total);",
		"python":     excerpt(t, page, `from unavez.*?\n\)`) + "\nprint(factura['totales']['importe_total'])",
		"go": `package main; import ("context"; "fmt"; "log"; "github.com/unavez/unavez/sdk/go"); func main() {` +
			excerpt(t, page, `client, err :=.*log\.Fatal\(err\)\n\}`) + "\nfmt.Println(factura.Totales.ImporteTotal) }",
	}[d.sdk]
	if printed := d.runTwice(t, "snippet"+d.extension, source); printed != "86.25" {
		t.Errorf("it printed %q", printed)
	}
}

// testReadme runs the first example of the SDK's README.
func testReadme(t *testing.T, d driver) {
	source := excerpt(t, readFile(t, testkit.Root("sdk", d.sdk, "README.md")), "```(?:go|js|python)\n(.*?)```")
	if printed := d.runTwice(t, "readme"+d.extension, source); printed != "001-001-000000001 AUTORIZADO 26.81" {
		t.Errorf("it printed %q", printed)
	}
}

// wrong is a body that the installed packages' types must catch.
const wrong = `{"detalles": [{"descripcion": "x", "cantidad": 1, "precio": 1, "tarifa_iva": 15}]}`

func testTypeScriptTypes(t *testing.T, d driver) {
	source := `import { ApiError, Unavez } from "unavez";
			export async function sell(): Promise<void> {
				const client = new Unavez();
				const total: string = (await client.facturas.crear(` + servertest.Factura + `, "sale")).totales.importe_total;
				// @ts-expect-error: no such member
				const error: unknown = await client.facturas.validar(` + wrong + `).catch((cause: unknown) => cause);
				console.log(total, error instanceof ApiError && error.status);
			}
			void sell();`
	d.project.run(t, "node", testkit.Root("sdk", "typescript", "node_modules", "typescript", "bin", "tsc"), "--strict", "--skipLibCheck", "--module", "node16",
		d.project.write(t, "esm.mts", source), d.project.write(t, "commonjs.cts", source))
	for _, file := range []string{"esm.mjs", "commonjs.cjs"} {
		if printed := d.runTwice(t, file, readFile(t, filepath.Join(d.project.dir, file))); printed != "86.25 422" {
			t.Errorf("%s printed %q", file, printed)
		}
	}
}

func testPythonTypes(t *testing.T, d driver) {
	// Under --strict, an ignore that silences nothing is an error.
	d.project.run(t, pythonTool(t, "mypy"), "--strict", d.project.write(t, "typed.py", `from unavez import UnavezClient, types
right: types.FacturaRequest = `+servertest.Factura+`
wrong: types.FacturaRequest = `+wrong+`  # type: ignore
total: str = UnavezClient().facturas.crear(right, "sale")["totales"]["importe_total"]
UnavezClient().comprobantes.listar(estado="LISTO")  # type: ignore
`))
}

// TestPublishedRequests runs the pages' curl and fetch examples with only the host changed.
func TestPublishedRequests(t *testing.T) {
	t.Parallel()
	d := driver{env: startServer(t)}
	hosts := strings.NewReplacer("https://api.emitoo.io", d.env.URL, "https://api.golem.ec", d.env.URL)
	emitoo, golem := hosts.Replace(readFile(t, testkit.Shared(t, "seeds", emitooPage))), hosts.Replace(readFile(t, testkit.Shared(t, "seeds", golemPage)))
	shop := &project{dir: t.TempDir(), env: []string{"EMITOO_API_KEY=" + d.env.Secret, "GOLEM_TOKEN=" + d.env.Secret}}
	body := sale("PED-2026-00481", nil).Body
	shop.write(t, "factura.json", body)
	shell, node := testkit.Program(t, "sh"), testkit.Program(t, "node")
	testkit.Program(t, "curl")

	issued := 0
	for want, command := range map[string][]string{
		`"estado":"PENDIENTE"`:  {shell, "-c", strings.Replace(excerpt(t, emitoo, `curl -X POST.*?\}'`), "{ ... }", body, 1)},
		`"estado":"AUTORIZADO"`: {shell, "-c", excerpt(t, golem, `curl -X POST.*?factura\.json`)},
		strconv.Itoa(http.StatusCreated): {node, shop.write(t, "fetch.mjs", `const pedido = {idempotencyKey: "PED-1001"}, factura = `+body+";\n"+
			excerpt(t, golem, `import \{ randomUUID.*?\n\}\);`)+"\nconsole.log(respuesta.status);")},
	} {
		for range 2 {
			if printed := shop.run(t, command...); !strings.Contains(printed, want) {
				t.Errorf("%q printed %s", command, printed)
			}
		}
		issued++
		d.wantComprobantes(t, issued)
	}
	if printed := shop.run(t, shell, "-c", excerpt(t, golem, `curl "http.*?TOKEN"`)); strings.Count(printed, `"id":"cmp_`) != issued {
		t.Errorf("the search printed %s", printed)
	}
}
