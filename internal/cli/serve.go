package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/server"
)

// longestWait leaves a margin before clients give up, at 30 s.
const longestWait = 25 * time.Second

// sriFlags say where the SRI is.
type sriFlags struct {
	Pruebas     string `name:"sri-pruebas" default:"${sri_pruebas}" help:"Base URL of the SRI's test services."`
	Produccion  string `name:"sri-produccion" default:"${sri_produccion}" help:"Base URL of the SRI's production services."`
	Concurrency int    `name:"sri-concurrency" default:"8" help:"Most calls to the SRI at once for one company in one environment."`
}

func (f sriFlags) config() (dispatch.Config, error) {
	if f.Concurrency < 1 || f.Concurrency > 512 {
		return dispatch.Config{}, errors.New("--sri-concurrency must be between 1 and 512")
	}
	return dispatch.Config{PruebasURL: f.Pruebas, ProduccionURL: f.Produccion, Concurrency: f.Concurrency}, nil
}

type serveCommand struct {
	Store     storeFlags           `embed:""`
	Listen    string               `default:"127.0.0.1:8080" help:"Address to listen on."`
	SRI       sriFlags             `embed:""`
	Wait      time.Duration        `default:"20s" help:"How long a POST under /v1 waits for the SRI. At most 25s, since clients give up at 30."`
	RateLimit int                  `default:"200" help:"Requests a second allowed to each API key; 0 for no limit."`
	Rates     ratesFlags           `embed:""`
	TLSCert   string               `name:"tls-cert" placeholder:"FILE" and:"tls" help:"PEM certificate chain, to serve HTTPS."`
	TLSKey    string               `name:"tls-key" placeholder:"FILE" and:"tls" help:"Its PEM private key."`
	Notify    server.NotifyConfig  `embed:""`
	Metrics   server.MetricsConfig `embed:""`
	LogLevel  slog.Level           `default:"info" help:"Least level logged: info (a line for each request), warn or error."`
}

func (c *serveCommand) Run(ctx context.Context, terminal *console) error {
	go paceCollector(ctx)
	logs := newLogBuffer(terminal.notes)
	defer logs.flush()
	config, err := c.config(logs)
	if err != nil {
		return err
	}
	running, err := server.Start(ctx, config)
	if err != nil {
		return err
	}
	config.Log.Info("listening", "url", running.URL)
	<-ctx.Done()
	config.Log.Info("draining")
	return running.Close()
}

func (c *serveCommand) config(logs io.Writer) (config server.Config, err error) {
	if c.Wait < 0 || c.Wait > longestWait {
		return config, errors.New("--wait must be between 0s and 25s, since clients give up at 30 s")
	}
	if c.RateLimit < 0 {
		return config, errors.New("--rate-limit must be 0 or more")
	}
	config = server.Config{
		MasterKey: masterKey(), Listen: c.Listen, TLSCert: c.TLSCert, TLSKey: c.TLSKey,
		Wait: c.Wait, RateLimit: c.RateLimit, Notify: c.Notify, Metrics: c.Metrics,
		Log: slog.New(slog.NewJSONHandler(logs, &slog.HandlerOptions{Level: c.LogLevel})),
	}
	var errStore, errSRI, errRates error
	config.Database, errStore = c.Store.options()
	config.SRI, errSRI = c.SRI.config()
	config.Catalog, errRates = c.Rates.catalog()
	return config, errors.Join(errStore, errSRI, errRates)
}
