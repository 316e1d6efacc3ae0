// Package cli is the command line: flags in, calls to the other packages, text out.
package cli

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/unavez/unavez/internal/sri"
)

type commands struct {
	Demo     demoCommand     `cmd:"" help:"Try it with no set-up: a demo company, a simulated SRI, and one sale through a dropped connection."`
	Serve    serveCommand    `cmd:"" help:"Run the server."`
	Simulate simulateCommand `cmd:"" help:"Run the SRI simulator alone."`
	Company  companyCommands `cmd:"" help:"Add, change and list companies."`
	Key      keyCommands     `cmd:"" help:"Create, list, rotate and revoke API keys."`
	Credits  creditsCommands `cmd:"" help:"Limit how many comprobantes a company may issue."`
	Series   seriesCommands  `cmd:"" help:"Open, advance and list series of numbers."`
	Hold     holdCommand     `cmd:"" help:"Stop issuing until each series is confirmed, after a recovery that may have lost commits."`

	Recovery   recoveryCommands  `embed:""`
	Operations operationCommands `embed:""`

	Version versionCommand `cmd:"" help:"Print the version."`
}

// console is where a command writes: results to out, everything else to notes.
type console struct{ out, notes io.Writer }

func (c *console) print(format string, args ...any) { fmt.Fprintf(c.out, format+"\n", args...) }
func (c *console) note(format string, args ...any)  { fmt.Fprintf(c.notes, format+"\n", args...) }

// exit carries kong's request to end, after --help, out of the parser.
type exit int

// Run runs a command line and returns its exit status: 1 if it failed, 2 if it was not understood.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			code, ok := cause.(exit)
			if !ok {
				panic(cause)
			}
			status = int(code)
		}
	}()
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "--version":
		args = []string{"version"}
	}
	terminal := &console{stdout, stderr}
	parsed, err := kong.Must(&commands{},
		kong.Name("unavez"),
		kong.Description("Issues Ecuador's electronic tax documents: one sale, one invoice."),
		kong.DefaultEnvars("UNAVEZ"),
		kong.Vars{"sri_pruebas": sri.PruebasURL, "sri_produccion": sri.ProduccionURL},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.TypeMapper(reflect.TypeFor[int64](), kong.MapperFunc(decimalFlag)),
		kong.TypeMapper(reflect.TypeFor[int](), kong.MapperFunc(decimalFlag)),
		kong.Writers(stdout, stderr),
		kong.Exit(func(code int) { panic(exit(code)) }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(terminal),
	).Parse(args)
	if err != nil {
		terminal.note("unavez: %v\nAdd --help to see how a command is used.", err)
		return 2
	}
	if err := parsed.Run(); err != nil {
		terminal.note("unavez: %v", err)
		return 1
	}
	return 0
}

// decimalFlag reads a whole number in base ten. Kong would read a secuencial
// copied from an invoice, 000000123, as octal.
func decimalFlag(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("number", &text); err != nil {
		return err
	}
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not a whole number; write digits only", text)
	}
	target.SetInt(number)
	return nil
}
