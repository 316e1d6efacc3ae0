package monthend_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/monthend"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
)

func reconcile(ctx context.Context, t *testing.T, e *servertest.Env, concurrency int) (*heard, error) {
	t.Helper()
	dispatcher, err := dispatch.New(e.Server.DB, e.Server.Tenants, e.Config.SRI)
	servertest.Must(t, err)
	h := newHeard()
	r := monthend.Reconciler{DB: e.Server.DB, Dispatcher: dispatcher, Concurrency: concurrency, Listener: h}
	return h, r.Run(ctx, scope(t, e, "2027-01"))
}

func TestReconcileRecordsWhatChangedAtTheSRI(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		annulled, late := sale(e), sale(e, simulator.Reject("39"))
		replacement := replace(e, late)
		sale(e, simulator.Return("35"))
		sale(e, simulator.Reject("52"))
		e.Clock.Set(e.Clock.Now().AddDate(0, 1, 0))
		february := sale(e)
		e.SRI.Annul(annulled.ClaveAcceso)
		e.SRI.Annul(february.ClaveAcceso)
		e.SRI.Authorize(late.ClaveAcceso)
		e.SRI.Script(simulator.Status, simulator.Redirect, simulator.Fault, simulator.HTML)

		h, err := reconcile(t.Context(), t, e, 4)
		servertest.Must(t, err)
		h.want(t, counts{monthend.Changed: 2, monthend.Unchanged: 3}, map[string]string{
			annulled.ID: "AUTORIZADO -> ANULADO", late.ID: "NO_AUTORIZADO -> AUTORIZADO; it had been replaced by " + replacement.Numero,
		})
		e.Await(annulled.ID, store.Anulado)
		e.Await(late.ID, store.Autorizado)
		e.Await(february.ID, store.Autorizado)

		h, err = reconcile(t.Context(), t, e, 4)
		servertest.Must(t, err)
		h.want(t, counts{monthend.Unchanged: 5}, nil)
		if h.total != 5 || len(e.SRI.Submissions()) != 6 {
			t.Errorf("expected %d; submissions %v", h.total, e.SRI.Submissions())
		}
	})
}

func TestReconcileNeverTakesSilenceForAgreement(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		vague, choking := sale(e), sale(e)
		for range 18 {
			sale(e)
		}
		e.SRI.Script(simulator.Status, slices.Concat(
			slices.Repeat([]simulator.Behaviour{simulator.FalseZero}, 3), slices.Repeat([]simulator.Behaviour{simulator.Fault}, 5),
			[]simulator.Behaviour{simulator.FalseZero})...)
		h, err := reconcile(t.Context(), t, e, 1)
		servertest.Must(t, err)
		h.want(t, counts{monthend.Failed: 2, monthend.Unchanged: 18}, map[string]string{vague.ID: "code 99", choking.ID: "(fault)"})

		e.SRI.SetDown(true)
		h, err = reconcile(t.Context(), t, e, 1)
		h.want(t, counts{monthend.Failed: 3, monthend.NotAsked: 17}, nil)
		if err == nil || !strings.Contains(err.Error(), "gave up on pruebas") {
			t.Errorf("with the SRI down: %v", err)
		}
	})
}

func TestReconcileStopsWhenInterrupted(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		sale(e)
		e.SRI.SetStalled(true)
		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			servertest.Eventually(t, "the SRI is asked", func() bool { return e.SRI.Calls(simulator.Status) > 0 })
			interrupt()
		}()
		if h, err := reconcile(ctx, t, e, 2); !errors.Is(err, context.Canceled) || len(h.results) > 0 {
			t.Errorf("got %v, %v", h.results, err)
		}
	})
}
