package sdk_test

import (
	"bufio"
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/wire"
)

// TestSDKs puts the three SDKs through the same tests.
func TestSDKs(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T, driver){
		"retries": testRetries, "unreachable": testUnreachable, "every type": testEveryType, "refusals": testRefusals,
		"paging": testPaging, "rejection": testRejection, "webhook": testWebhook, "published snippet": testSnippet, "readme": testReadme,
	}
	var running sync.WaitGroup
	defer running.Wait()
	for _, sdk := range sdks {
		together(t, &running, sdk.name, func(t *testing.T) {
			d := driver{sdk: sdk.name, extension: sdk.extension, project: sdk.install(t)}
			d.start(t)
			var running sync.WaitGroup
			defer running.Wait()
			all := maps.Clone(tests)
			if sdk.testTypes != nil {
				all["types"] = sdk.testTypes
			}
			for name, test := range all {
				together(t, &running, name, func(t *testing.T) {
					d := d
					d.env = startServer(t)
					test(t, d)
				})
			}
		})
	}
}

// TestGoModule brings the Go SDK's own tests, which are in another module, under go test ./... .
func TestGoModule(t *testing.T) {
	t.Parallel()
	copySources(t, "go").with("GOWORK=off").run(t, "go", "test", "./...")
}

// together runs a subtest at once. These mostly wait, so the limit on parallel tests would only slow them.
func together(t *testing.T, running *sync.WaitGroup, name string, test func(*testing.T)) {
	running.Go(func() { t.Run(name, test) })
}

// startServer runs on the real clock, by which the SDKs judge a webhook's age.
func startServer(t *testing.T) *servertest.Env {
	return servertest.Start(t, database.Options{Dir: t.TempDir(), Clock: time.Now}, func(c *server.Config) {
		c.Notify.WebhookAllow = []string{"127.0.0.0/8"}
	})
}

// driver is a program of testdata, which makes the calls that are posted to it through one SDK.
type driver struct {
	sdk, extension, url string
	project             *project
	env                 *servertest.Env
}

type call struct {
	Op     string           `json:"op"`
	URL    string           `json:"url"`
	APIKey string           `json:"apiKey"`
	Tipo   comprobante.Tipo `json:"tipo"`
	ID     string           `json:"id"`
	Body   string           `json:"body"`
	Key    *string          `json:"key"`
	// Typed uses the SDK's structs in Go, and Decimal in Python.
	Typed bool `json:"typed"`
	// Warm makes another call first, so that this one finds an open connection.
	Warm      bool              `json:"warm"`
	TimeoutMS int               `json:"timeoutMS"`
	CancelMS  int               `json:"cancelMS"`
	WaitMS    int               `json:"waitMS"`
	Filtros   map[string]string `json:"filtros"`
	Secret    string            `json:"secret"`
	Headers   map[string]string `json:"headers"`
}

type outcome struct {
	Value jsontext.Value `json:"value"`
	Error *failure       `json:"error"`
}

type failure struct {
	// Message is all that the language prints of the error.
	Message   string              `json:"message"`
	Status    int                 `json:"status"`
	Code      string              `json:"code"`
	Errores   []comprobante.Fault `json:"errores"`
	RequestID string              `json:"requestID"`
	Replayed  bool                `json:"replayed"`
	Unknown   bool                `json:"unknown"`
}

type emision struct {
	wire.Comprobante
	Replayed bool `json:"replayed"`
}

func (d *driver) start(t *testing.T) {
	file := d.project.write(t, "driver"+d.extension, readFile(t, filepath.Join("testdata", "driver"+d.extension)))
	cmd := d.project.command(t, d.project.program(t, file)...)
	cmd.Stderr = os.Stderr
	_, err := cmd.StdinPipe() // it ends when this closes
	servertest.Must(t, err)
	out, err := cmd.StdoutPipe()
	servertest.Must(t, err)
	servertest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	servertest.Must(t, err)
	d.url = strings.TrimSpace(line)
}

func (d driver) do(t *testing.T, c call) (result outcome) {
	t.Helper()
	c.URL, c.APIKey, c.TimeoutMS, c.WaitMS = cmp.Or(c.URL, d.env.URL), cmp.Or(c.APIKey, d.env.Secret), cmp.Or(c.TimeoutMS, 60_000), cmp.Or(c.WaitMS, 10)
	client := http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Post(d.url, "application/json", bytes.NewReader(wire.Encode(c)))
	servertest.Must(t, err)
	defer response.Body.Close()
	servertest.Must(t, json.UnmarshalRead(response.Body, &result))
	if result.Error != nil && strings.Contains(result.Error.Message, strings.Fields(c.APIKey)[0]) {
		t.Errorf("the error shows the API key: %s", result.Error.Message)
	}
	return result
}

// succeed returns the value of a call.
func succeed[T any](t *testing.T, d driver, c call) (value T) {
	t.Helper()
	result := d.do(t, c)
	if result.Error != nil {
		t.Fatalf("%s failed: %s", c.Op, result.Error.Message)
	}
	servertest.Must(t, json.Unmarshal(result.Value, &value))
	return value
}

// fail returns the error of a call, which must have this code.
func (d driver) fail(t *testing.T, c call, code string) *failure {
	t.Helper()
	result := d.do(t, c)
	if result.Error == nil || result.Error.Code != code {
		t.Fatalf("%s: want the error %q, got %s %+v", c.Op, code, result.Value, result.Error)
	}
	return result.Error
}

func (d driver) wantComprobantes(t *testing.T, want int) {
	t.Helper()
	if got := d.env.Count(`SELECT count(*) FROM comprobantes`); got != want {
		t.Errorf("%d comprobantes, want %d", got, want)
	}
}

func sale(referencia string, key *string) call {
	return call{Op: "crear", Tipo: comprobante.Factura, Body: servertest.With(servertest.Factura, `"referencia":"`+referencia+`"`), Key: key}
}
