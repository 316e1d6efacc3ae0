package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/unavez/unavez/internal/database"
)

// listFlags are those of every listing.
type listFlags struct {
	Store storeFlags `embed:""`
	JSON  bool       `name:"json" help:"Print a JSON array."`
}

// row is an item of a listing. Its JSON has an id, and cells are its line of the table.
type row interface{ cells() []any }

func list[R row](ctx context.Context, f listFlags, terminal *console, heading string, read func(database.Querier) ([]R, error)) error {
	var rows []R
	err := f.Store.open(ctx, func(a admin) (err error) {
		rows, err = read(a.db.Read(ctx))
		return err
	})
	if errors.Is(err, errNoStore) {
		terminal.note("Warning: %v.", err)
	} else if err != nil {
		return err
	}
	if f.JSON {
		text, err := json.Marshal(rows, jsontext.WithIndent("  "), json.Deterministic(true))
		terminal.print("%s", text)
		return err
	}
	table := tabwriter.NewWriter(terminal.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.ReplaceAll(heading, ", ", "\t"))
	for _, r := range rows {
		cells := r.cells()
		fmt.Fprintf(table, strings.Repeat("%v\t", len(cells)-1)+"%v\n", cells...)
	}
	return table.Flush()
}
