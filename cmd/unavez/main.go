// Command unavez issues Ecuador's electronic tax documents, each exactly once.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/unavez/unavez/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal drains; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
