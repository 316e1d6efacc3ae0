//go:build unix

package torture

import (
	"testing"
	"time"

	"github.com/unavez/unavez/test/harness"
)

// mutant is the product with one of its safeguards taken out.
type mutant struct {
	name     string
	patches  []harness.Patch
	engine   engine
	faults   []fault
	caughtBy check
}

var mutants = []mutant{{
	// As idempotency middleware does it: first the work, then the key's record.
	name: "key committed apart", engine: sqlite, faults: []fault{kills(2)}, caughtBy: onePerKey,
	patches: []harness.Patch{{
		File: "internal/issuing/issuing.go",
		Old:  "wire.Encode(op.Dialect.Comprobante(c))\n\t}\n\top.claim(tx, result)\n",
		New:  "wire.Encode(op.Dialect.Comprobante(c))\n\t}\n",
	}, {
		File: "internal/issuing/issuing.go",
		Old:  "result, err = op.transact(tx)\n\t\treturn err\n\t})\n",
		New: `result, err = op.transact(tx)
			return err
		})
		if err == nil && !result.Replayed && result.Comprobante != nil {
			err = s.DB.Write(ctx, func(tx *database.Tx) error { op.claim(tx, result); return nil })
		}
		`,
	}},
}, {
	// After a submission whose outcome is unknown, it starts afresh.
	name: "new clave on retry", engine: sqlite, faults: []fault{kills(2)}, caughtBy: oneClave,
	patches: []harness.Patch{{
		File: "internal/dispatch/steps.go", Old: `"fmt"`, New: `"bytes"; "fmt"`,
	}, {
		File: "internal/dispatch/steps.go",
		Old:  "if a.Step == unknown {\n\t\treturn a.send(nil)\n",
		New: `if a.Step == unknown {
			clave, version := a.c.ParsedClave(), a.version()
			old := regexp.MustCompile("<claveAcceso>[0-9]+").Find(version.Document)
			clave.Code = (clave.Code + 1) % 100_000_000
			a.c.Clave = clave.String()
			signer, err := a.tenants.Signer(a.ctx, a.account.Company.CertificateID)
			if err != nil {
				return err
			}
			document := bytes.Replace(version.Document, old, []byte("<claveAcceso>"+a.c.Clave), 1)
			if version.Signed, err = signer.Sign(document, a.db.Now().Time(), version.Number); err != nil {
				return err
			}
			return a.send(func(tx *database.Tx) { tx.Exec("UPDATE comprobantes SET clave = ? WHERE id = ?", a.c.Clave, a.c.ID) })
		`,
	}, {
		File: "internal/dispatch/steps.go", Old: `"time"`, New: `"regexp"; "time"`,
	}},
}, {
	// A server goes on with a job that another has since changed or finished.
	name: "no fencing", engine: postgres, faults: []fault{zombies(2)}, caughtBy: staysValid,
	patches: []harness.Patch{{File: "internal/outbox/job.go", Old: "return ErrFenced", New: "return nil"}},
}}

// The torture can fail. TestTorture shows that the product passes the same checks under the same faults.
func TestMutantsAreCaught(t *testing.T) {
	t.Parallel()
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			binary := build(t, m.patches...)
			// Timing is not seeded, so one short run might miss.
			const runs = 5
			for i := range uint64(runs) {
				r, _ := torture(t, m.engine, binary, plan{*seedFlag + i, 1200, [][]fault{m.faults}, time.Second})
				if n := r.found.count(m.caughtBy); n > 0 {
					t.Logf("caught in run %d by %q, %d times. For example: %s", i+1, m.caughtBy, n, r.found.examples[m.caughtBy][0])
					return
				}
			}
			t.Errorf("%q held in %d runs", m.caughtBy, runs)
		})
	}
}
