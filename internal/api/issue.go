package api

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func (c *call) issue(tipo comprobante.Tipo) error {
	policy := c.dialect.Policy
	key, err := policy.Key(c.r.Header["Idempotency-Key"])
	if err != nil {
		return wire.InvalidKey.Refuse("No se guardó nada: %s.", err)
	}
	body, err := c.readBody()
	if err != nil {
		return err
	}
	var wait time.Duration
	if policy.Waits {
		wait = preferredWait(c.r.Header["Prefer"], c.Wait)
	}
	deadline := time.Now().Add(wait)
	var result *issuing.Result
	err = c.withJSON(body, func(tree jsontree.Value) (err error) {
		if wait == 0 { // a client that waits for the SRI is waiting for signatures too
			defer c.Dispatcher.Priority.Foreground()()
		}
		result, err = c.Issuing.Issue(c.ctx, issuing.Request{Dialect: c.dialect, Caller: c.caller, Tipo: tipo, Key: key, Body: tree, Wait: wait})
		return err
	})
	if err != nil {
		return err
	}

	if result.Replayed {
		c.outcome.Replayed = true
		c.w.Header()["Idempotent-Replayed"] = []string{"true"}
	}
	if result.Answer != nil {
		c.send(result.Status, result.Answer)
		return nil
	}
	issued := result.Comprobante
	if wait > 0 && !result.Replayed {
		issued = c.awaitFinal(issued, deadline)
	}
	if issued.Estado.Final() {
		return c.reply(http.StatusCreated, c.dialect.Comprobante(issued))
	}
	return c.reply(http.StatusAccepted, c.dialect.Comprobante(issued))
}

func (c *call) awaitFinal(issued *store.Comprobante, deadline time.Time) *store.Comprobante {
	ctx, cancel := context.WithDeadline(c.ctx, deadline)
	defer cancel()
	defer context.AfterFunc(c.Stopping, cancel)()
	return c.Dispatcher.AwaitFinal(ctx, issued)
}

// preferredWait applies the Prefer header of RFC 7240, which can only shorten the wait.
func preferredWait(headers []string, longest time.Duration) time.Duration {
	wait := longest
	for preference := range strings.SplitSeq(strings.ToLower(strings.Join(headers, ",")), ",") {
		preference, _, _ = strings.Cut(preference, ";")
		name, value, _ := strings.Cut(preference, "=")
		switch strings.TrimSpace(name) {
		case "respond-async":
			wait = 0
		case "wait":
			if seconds, err := strconv.ParseUint(strings.Trim(value, ` "`), 10, 32); err == nil {
				return min(time.Duration(seconds)*time.Second, longest)
			}
		}
	}
	return wait
}

func (c *call) validate(tipo comprobante.Tipo) error {
	body, err := c.readBody()
	if err != nil {
		return err
	}
	var summary *comprobante.Summary
	err = c.withJSON(body, func(tree jsontree.Value) (err error) {
		summary, err = c.Issuing.Validate(c.ctx, c.caller, tipo, tree)
		return err
	})
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.Validacion{Totales: summary.Totales, Advertencias: summary.Advertencias})
}
