// Package server wires the parts of a running unavez, by hand and in one place.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/api"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/vault"
)

// drainFor is how long requests under way may take once the server is told to stop.
const drainFor = 20 * time.Second

// Config is what `unavez serve` is told.
type Config struct {
	Database database.Options
	// MasterKey is in base64. Empty means the key file of the data folder.
	MasterKey string
	Listen    string
	// TLSCert and TLSKey name PEM files. Empty means plain HTTP.
	TLSCert, TLSKey string
	SRI             dispatch.Config
	Wait            time.Duration
	RateLimit       int
	Catalog         *comprobante.Catalog
	Log             *slog.Logger
	Notify          NotifyConfig
	Metrics         MetricsConfig
}

// Server is a running unavez.
type Server struct {
	// URL is where it listens, such as http://127.0.0.1:8080.
	URL     string
	DB      *database.DB
	Tenants *tenants.Directory

	config Config
	vault  *vault.Vault
	api    *api.API
	mux    *http.ServeMux
	runner *outbox.Runner
	// tasks run in the background from the start until stopping ends.
	tasks    []func(stopping context.Context)
	stopping context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	// closers run last, in reverse order.
	closers []func() error
}

// Start opens the store and begins to serve and to work. The caller must Close the server.
func Start(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config, mux: http.NewServeMux()}
	s.stopping, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	for _, step := range []func(context.Context) error{
		s.openStore, s.wireMetrics, s.wireCore, s.wireNotify, s.wirePanel, s.wireDocs, s.listen,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	for _, task := range s.tasks {
		s.running.Go(func() { task(s.stopping) })
	}
	return s, nil
}

// Close stops taking requests, lets those under way and the calls to the SRI end, and closes the store.
func (s *Server) Close() error {
	s.stop()
	s.running.Wait()
	var err error
	for len(s.closers) > 0 {
		last := len(s.closers) - 1
		err, s.closers = errors.Join(err, s.closers[last]()), s.closers[:last]
	}
	return err
}

func (s *Server) openStore(ctx context.Context) (err error) {
	options := s.config.Database
	if options.URL == "" {
		release, err := database.LockFolder(options.Dir)
		if err != nil {
			return err
		}
		s.closers = append(s.closers, release)
	}
	if s.DB, err = database.Open(ctx, options); err != nil {
		return err
	}
	s.closers = append(s.closers, s.DB.Close)
	if s.vault, err = vault.Open(ctx, s.DB, s.config.MasterKey, options.Dir); err != nil {
		return err
	}
	s.Tenants = tenants.New(s.DB, s.vault)
	s.api = &api.API{
		DB: s.DB, Tenants: s.Tenants, Issuing: &issuing.Service{DB: s.DB, Catalog: s.config.Catalog},
		Log: s.config.Log, Wait: s.config.Wait, RateLimit: s.config.RateLimit, Stopping: s.stopping,
	}
	return nil
}

func (s *Server) wireCore(context.Context) (err error) {
	if s.api.Dispatcher, err = dispatch.New(s.DB, s.Tenants, s.config.SRI); err != nil {
		return err
	}
	s.runner = outbox.NewRunner(s.DB, s.config.Log)
	s.api.Dispatcher.Register(s.runner)
	s.api.Mount(s.mux)
	s.tasks = append(s.tasks, s.runner.Run)
	s.every(time.Minute, "purge expired answers", s.api.Issuing.Purge)
	return nil
}

// every runs a chore at the start and then at each interval.
func (s *Server) every(interval time.Duration, name string, chore func(context.Context) error) {
	s.tasks = append(s.tasks, func(ctx context.Context) {
		for ticks := time.Tick(interval); ctx.Err() == nil; {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				s.config.Log.Warn("cannot "+name, "error", err)
			}
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	})
}

func (s *Server) listen(context.Context) error {
	var secure *tls.Config
	if s.config.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(s.config.TLSCert, s.config.TLSKey)
		if err != nil {
			return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	var err error
	s.URL, err = s.serve(s.config.Listen, secure, api.WithRequestID(s.mux))
	return err
}

// serve binds an address now, serves it from the start until the server stops, and returns its URL.
func (s *Server) serve(address string, secure *tls.Config, handler http.Handler) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	url := "http://" + listener.Addr().String()
	if secure != nil {
		url, listener = "https://"+listener.Addr().String(), tls.NewListener(listener, secure)
	}
	// The timeouts keep slow clients from holding the server.
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second, WriteTimeout: 45 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	s.closers = append(s.closers, func() error {
		_ = listener.Close() // closed already, unless the server never started
		return server.Close()
	})
	s.tasks = append(s.tasks, func(context.Context) {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.config.Log.Error("stopped listening", "url", url, "error", err)
		}
	}, func(stopping context.Context) {
		<-stopping.Done()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(stopping), drainFor)
		defer cancel()
		_ = server.Shutdown(ctx) // what outlasts it is cut off by Close
	})
	return url, nil
}
