package cli

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/unavez/unavez/internal/sri/simulator"
)

type simulateCommand struct {
	Listen string           `default:"127.0.0.1:8081" help:"Address to listen on."`
	Faults simulator.Faults `embed:""`
}

func (c *simulateCommand) Run(ctx context.Context, terminal *console) error {
	go paceCollector(ctx)
	if err := c.Faults.Validate(); err != nil {
		return err
	}
	url, stop, err := serveInBackground(c.Listen, simulator.New(c.Faults, time.Now))
	if err != nil {
		return err
	}
	terminal.print("Simulating the SRI at %s\nUse it with: unavez serve --sri-pruebas %[1]s --sri-produccion %[1]s", url)
	<-ctx.Done()
	return stop()
}

func serveInBackground(address string, handler http.Handler) (url string, stop func() error, err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // ends with stop
	return "http://" + listener.Addr().String(), server.Close, nil
}
