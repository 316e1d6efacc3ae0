package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
)

const (
	emitoo = "/api/v1/facturas"
	golem  = "/v1/comprobantes/facturas"
	header = "Idempotency-Key"
)

func threeNodes(t *testing.T, configure ...func(*server.Config)) (*servertest.Env, []*servertest.Client) {
	t.Parallel()
	e := servertest.Start(t, dbtest.Postgres(t), configure...)
	e.Meter(1000)
	clients := []*servertest.Client{e.Client}
	for range 2 {
		client := *e.Client
		client.URL = e.StartNode().URL
		clients = append(clients, &client)
	}
	return e, clients
}

func TestRetriesMayLandOnAnyNode(t *testing.T) {
	e, nodes := threeNodes(t)
	const sales = 15
	var group sync.WaitGroup
	var bodies [sales][3]string
	for sale := range sales {
		for i, node := range nodes {
			group.Go(func() { bodies[sale][i] = node.Post(emitoo, servertest.Factura, header, fmt.Sprint(sale)).Body })
		}
	}
	group.Wait()
	for _, answers := range bodies {
		if answers[0] != answers[1] || answers[1] != answers[2] {
			t.Errorf("got %v", answers)
		}
	}
	e.WantTally(servertest.Times(sales))
}

func TestWaitingAndTheSRILimitSpanNodes(t *testing.T) {
	e, nodes := threeNodes(t, func(config *server.Config) { config.SRI.Concurrency = 2 })
	e.SRI.SetStalled(true)
	nodes[0].Post(emitoo, servertest.Factura).Want(http.StatusAccepted)
	servertest.Eventually(t, "the first node is sending", func() bool { return e.SRI.Calls(simulator.Reception) == 1 })

	answers := make(chan *servertest.Response)
	for i := range 6 {
		go func() { answers <- nodes[1+i%2].Post(golem, servertest.Factura, header, fmt.Sprint("order-00", i)) }()
	}
	servertest.Eventually(t, "all are stored and the limit is reached", func() bool {
		return e.Count(`SELECT count(*) FROM comprobantes`) == 7 && e.SRI.Calls(simulator.Reception) >= 2
	})
	for _, node := range nodes {
		node.Post(golem, servertest.Factura, header, "order-000").Refused(409, "IDEMPOTENCIA_EN_PROCESO")
	}
	if calls := e.SRI.Calls(simulator.Reception); calls != 2 {
		t.Errorf("%d calls to the SRI at once", calls)
	}
	e.SRI.SetStalled(false)
	for range 6 {
		(<-answers).Want(http.StatusCreated)
	}
	e.WantTally(servertest.Times(7))
}

func TestARevokedKeyEndsOnEveryNode(t *testing.T) {
	e, nodes := threeNodes(t)
	nodes[1].Get("/v1/cuenta").Want(http.StatusOK)
	servertest.Must(t, e.Server.Tenants.RevokeKey(t.Context(), e.KeyID))
	e.Clock.Advance(2 * time.Second)
	nodes[1].Get("/v1/cuenta").Refused(401, "NO_AUTENTICADO")
}

func TestWithTheDatabaseDownTheAnswerIs503AndServiceReturns(t *testing.T) {
	t.Parallel()
	cluster := dbtest.OwnCluster(t)
	e := servertest.Start(t, database.Options{URL: cluster.URL})
	e.Meter(9)
	before := e.Post(golem, servertest.Factura, header, "order-before").Want(http.StatusCreated)

	servertest.Must(t, cluster.Crash())
	down := e.Post(emitoo, servertest.Factura, header, "order-during")
	if down.Refused(503, "unavailable"); down.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	e.Get("/readyz").Want(http.StatusServiceUnavailable)
	e.Get("/healthz").Want(http.StatusOK)

	servertest.Must(t, cluster.Start())
	servertest.Eventually(t, "service returns", func() bool {
		return e.Post(emitoo, servertest.Factura, header, "order-during").Status == http.StatusAccepted &&
			e.Post(golem, servertest.Factura, header, "order-before").Body == before.Body
	})
	e.WantTally(servertest.Times(2))
}

func TestAFolderHasOneServerAndOneMasterKey(t *testing.T) {
	t.Parallel()
	e := servertest.Start(t, database.Options{Dir: t.TempDir()})
	if _, err := server.Start(t.Context(), e.Config); err == nil || !strings.Contains(err.Error(), "another unavez server") {
		t.Errorf("a second server: %v", err)
	}
	servertest.Must(t, e.Server.Close())
	for key, want := range map[string]string{"B" + servertest.MasterKey[1:]: "not the master key", "short": "32 bytes", "": "master key is needed"} {
		e.Config.MasterKey = key
		if _, err := server.Start(t.Context(), e.Config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("key %q: %v", key, err)
		}
	}
}
