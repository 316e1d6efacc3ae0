package panel_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/testkit"
)

var screenshots = flag.String("screenshots", "", "fill a month of invented sales, and save a picture of every page in this folder")

type browser struct {
	t   *testing.T
	ctx context.Context
}

// openBrowser fails the test if the browser reports a breach of the content policy.
func openBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("hide-scrollbars", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses to run as root otherwise
	}
	ctx, stopWaiting := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if added, ok := event.(*log.EventEntryAdded); ok && added.Entry.Source == "security" {
			t.Error("the browser reports:", added.Entry.Text)
		}
	}))
	t.Cleanup(func() { closeTab(); stopBrowser(); stopWaiting() })
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	servertest.Must(b.t, chromedp.Do(b.ctx, steps...))
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	servertest.Must(b.t, err)
	return value
}

// tabTo presses Tab until the focus is, visibly, on an element.
func (b browser) tabTo(selector string) {
	b.t.Helper()
	for range 40 {
		if run(b, chromedp.Evaluate[bool](fmt.Sprintf(
			`document.activeElement.matches(%q) && getComputedStyle(document.activeElement).outlineStyle == "solid"`, selector))) {
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatal("the keyboard does not reach", selector)
}

// enter types text and Enter, and waits for the page that follows.
func (b browser) enter(text string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(text+kb.Enter))
	servertest.Must(b.t, err)
}

func (b browser) says(phrase string) {
	b.t.Helper()
	if text := run(b, chromedp.Evaluate[string](`document.body.innerText`)); !strings.Contains(text, phrase) {
		b.t.Fatalf("the page does not say %q: %s", phrase, text)
	}
}

// inspect checks that a page fits a phone and a desktop, and labels its controls.
func (b browser) inspect(name, address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	for _, width := range []int64{360, 720, 1280} {
		b.do(chromedp.EmulateViewport(width, 800))
		if wide := run(b, chromedp.Evaluate[int64](`document.documentElement.scrollWidth`)); wide > width {
			b.t.Errorf("%s is %d px wide on a screen of %d", name, wide, width)
		}
		if *screenshots != "" {
			b.shoot(fmt.Sprint(name, "-", width))
		}
	}
	if unlabelled := run(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll("input:not([type=hidden]), select")]
		.filter(field => !field.labels.length && !field.ariaLabel).map(field => field.name)`)); len(unlabelled) > 0 {
		b.t.Errorf("%s has fields with no label: %v", name, unlabelled)
	}
}

func (b browser) shoot(name string) {
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		servertest.Must(b.t, err)
		servertest.Must(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), run(b, chromedp.FullScreenshot(100)), 0o600))
	}
}

func TestInABrowser(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	e := servertest.Start(t, database.Options{Dir: t.TempDir()}, withNotifications(t))
	b.inspect("entrar", e.URL+"/panel/entrar")
	if *screenshots != "" {
		fillMonth(t, e)
	}
	refused := rejected(e, servertest.With(sale("Cafetería El Ñandú S.A.", "1799999991001"), `"referencia":"PED-20485"`))
	if *screenshots != "" {
		e.Issue(comprobante.Factura, sale("Librería Páginas del Sur", "0199999992001"))
	}

	// All by keyboard: sign in, search, open, resend.
	b.do(chromedp.Navigate(e.URL + "/panel"))
	b.tabTo("[name=api_key]")
	b.enter(e.Secret)
	b.says("1 comprobante rechazado sin resolver")
	b.inspect("resumen", e.URL+"/panel")
	b.inspect("rechazado", e.URL+pageOf(refused))
	b.do(chromedp.Navigate(e.URL + "/panel"))
	b.tabTo("[name=q]")
	b.enter("nandu")
	b.tabTo("a.numero")
	b.enter("")
	b.says("El SRI no aceptó la firma.")
	b.tabTo("#reenviar")
	b.enter("")
	e.Await(refused.ID, store.Autorizado)
	b.do(chromedp.Reload())
	b.says("Reenvío solicitado: versión 2.")

	// The longest and least friendly text, on every page.
	const hostile = `<script>document.title="x"</script><img src=x>`
	receiver(t, e.Client, http.StatusInternalServerError)
	awkward := rejected(e, servertest.With(sale(hostile+strings.Repeat("W", 200), "0991234567001"), `"referencia":"`+strings.Repeat("R", 255)+`"`))
	giveUpDeliveries(t, e)
	_, err := e.Server.Tenants.Hold(t.Context())
	servertest.Must(t, err)
	for name, path := range map[string]string{
		"autorizado": pageOf(refused), "entregas": "/panel/entregas", "error": "/panel/nada",
	} {
		b.inspect(name, e.URL+path)
	}
	for name, path := range map[string]string{
		"largo-resumen": "/panel", "largo": pageOf(awkward), "comprobantes": "/panel/comprobantes", "atencion": "/panel/atencion",
	} {
		b.inspect(name, e.URL+path)
		b.says(hostile)
		if run(b, chromedp.Evaluate[bool](`!!document.querySelector("script, main img")`)) {
			t.Errorf("a buyer's name became markup on %s", path)
		}
	}

	b.do(chromedp.Navigate(e.URL + "/panel/atencion"))
	b.tabTo("[form=redelivery]")
	b.enter("")
	b.says("La entrega volvió a la cola")
	b.says("1 serie detenida")
	b.tabTo(".quiet")
	b.enter("")
	b.says("Cerró la sesión.")
}
