package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/store"
)

type verifyCommand struct {
	Store storeFlags `embed:""`
	JSON  bool       `name:"json" help:"Print one JSON object."`
}

// auditPrinter writes an audit's results as they come.
type auditPrinter interface {
	audit.Listener
	finish(audit.Summary) error
}

func (c *verifyCommand) Run(ctx context.Context, terminal *console) error {
	return c.Store.open(ctx, func(a admin) error {
		var printer auditPrinter = textAudit{terminal}
		if c.JSON {
			printer = newJSONAudit(terminal.out)
		}
		summary, err := audit.Run(ctx, a.db, printer)
		if err != nil {
			return fmt.Errorf("the audit did not finish: %w", err)
		}
		if err := printer.finish(summary); err != nil || summary.Findings == 0 {
			return err
		}
		return fmt.Errorf("the store is not sound; findings: %d", summary.Findings)
	})
}

type textAudit struct{ *console }

var duplicateReasons = map[store.DuplicateReason]string{
	store.ExpiredKey:     "an expired idempotency key came back with the same body",
	store.AuthorizedLate: "the SRI authorised the first after the second had replaced it",
	audit.SameSale:       "same type, referencia, other party and total",
	audit.CreditedLate:   "the SRI authorised the note late, and the factura is now credited in excess",
}

func (t textAudit) Finding(f audit.Finding) {
	t.print("FINDING [%s] %s: %s", f.Check, f.Subject, f.Problem)
}

func (t textAudit) Duplicate(d audit.Duplicate) {
	t.print("Possible duplicate: %s and %s: %s", d.Earlier, d.Later, duplicateReasons[d.Reason])
}

func (t textAudit) finish(summary audit.Summary) error {
	table := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUC\tENV\tTYPE\tSERIES\tISSUED\tJUMPED\tNEXT\tHELD")
	for _, s := range summary.Series {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%v\n", s.RUC, s.Env, s.Type, s.Series, s.Issued, s.Jumped, s.Next, s.Held)
	}
	err := table.Flush()
	t.print("Comprobantes: %d. Signatures: %d. Findings: %d. Possible duplicates: %d.",
		summary.Comprobantes, summary.Signatures, summary.Findings, summary.Duplicates)
	if summary.Findings == 0 {
		t.print("All invariants hold.")
	}
	return err
}

// jsonAudit streams its two lists, since a damaged store may have millions of findings.
type jsonAudit struct {
	out          *bufio.Writer
	separator    string
	inDuplicates bool
	err          error
}

func newJSONAudit(out io.Writer) *jsonAudit {
	j := &jsonAudit{out: bufio.NewWriter(out)}
	fmt.Fprint(j.out, `{"findings":[`)
	return j
}

func (j *jsonAudit) Finding(f audit.Finding) { j.item(f) }

func (j *jsonAudit) Duplicate(d audit.Duplicate) {
	j.startDuplicates()
	j.item(d)
}

func (j *jsonAudit) startDuplicates() {
	if !j.inDuplicates {
		fmt.Fprint(j.out, "],\n", `"possible_duplicates":[`)
		j.inDuplicates, j.separator = true, ""
	}
}

func (j *jsonAudit) item(value any) {
	// A finding may quote damaged text.
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	fmt.Fprintf(j.out, "%s\n%s", j.separator, text)
	j.separator, j.err = ",", errors.Join(j.err, err)
}

func (j *jsonAudit) finish(summary audit.Summary) error {
	j.startDuplicates()
	fmt.Fprint(j.out, "],\n", `"summary":`)
	j.separator = ""
	j.item(summary)
	fmt.Fprintf(j.out, ",\n\"ok\":%v}\n", summary.Findings == 0)
	return errors.Join(j.err, j.out.Flush())
}
