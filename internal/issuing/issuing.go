// Package issuing keeps the promise. A comprobante's idempotency key, number,
// clave, credit, stored answer and outbox row commit in one transaction, so
// there is no moment at which some of them exist without the others.
package issuing

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/idempotency"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// Service issues comprobantes.
type Service struct {
	DB      *database.DB
	Catalog *comprobante.Catalog

	seen seenKeys
}

// Request is a POST that issues.
type Request struct {
	Dialect *wire.Dialect
	Caller  *store.APIKey
	Tipo    comprobante.Tipo
	// Key is the idempotency key, or "".
	Key  string
	Body jsontree.Value
	// Wait is how long the caller will wait for the SRI before it answers.
	Wait time.Duration
}

// Result is a stored answer to send as it is, or else a comprobante to show as it is now.
type Result struct {
	Replayed    bool
	Status      int
	Answer      []byte
	Comprobante *store.Comprobante
}

// Issue creates a comprobante, unless the request's key already has an outcome.
// A *wire.Refusal means that nothing was stored. After any other error the
// comprobante may exist, and a retry with the same key finds out.
func (s *Service) Issue(ctx context.Context, request Request) (*Result, error) {
	op := &operation{Request: request, policy: request.Dialect.Policy}
	if op.Key != "" {
		op.keyName = store.KeyName{AccountID: op.Caller.Account.ID, Name: op.Key, Scope: op.policy.Scope(op.Caller.ID)}
		op.fingerprint = idempotency.Fingerprint(op.Tipo.Route(), op.Body)
	}
	// A short cut that keeps replays away from the locks and SQLite's one writer.
	if op.Key != "" && s.seen.meet(op.keyName) {
		if result, err := op.recall(s.DB.Read(ctx), s.DB.Now()); result != nil || err != nil {
			return result, err
		}
	}
	op.order = s.callersOrder(op.Caller, op.Tipo, op.Body)
	op.Body = jsontree.Value{} // a large one need not wait in memory for the commit
	op.order.prepare(s.DB.Now())

	var result *Result
	err := s.DB.WriteAs(ctx, database.Hint{Crowd: op.order.crowd()}, func(tx *database.Tx) (err error) {
		result, err = op.transact(tx)
		return err
	})
	return result, err
}

// operation is one request on its way through Issue.
type operation struct {
	Request
	policy      *idempotency.Policy
	order       *order
	keyName     store.KeyName
	fingerprint []byte
	// generation is the number of lives that the key has had, all expired.
	generation int64
}

// transact is the one transaction.
func (op *operation) transact(tx *database.Tx) (*Result, error) {
	if op.Key != "" {
		// Under the lock and before any refusal, so that a retry replays whatever has
		// changed since: the date, the certificate, or the last credit, used by its original.
		store.LockKey(tx, op.keyName)
		if result, err := op.recall(tx, tx.Now()); result != nil || err != nil {
			return result, err
		}
	}
	duplicateOf, err := op.earlierWithSameBody(tx)
	if err != nil {
		return nil, err
	}
	c, err := op.order.create(tx, op.Key, duplicateOf)
	if err != nil {
		return op.refuse(tx, err)
	}
	result := &Result{Comprobante: c}
	if op.policy.StoresAnswer {
		result.Status, result.Answer = http.StatusAccepted, wire.Encode(op.Dialect.Comprobante(c))
	}
	op.claim(tx, result)
	return result, nil
}

// recall answers from the key's latest use. It returns nothing if the key is free.
func (op *operation) recall(q database.Querier, now database.Time) (*Result, error) {
	use, err := store.LatestKeyUse(q, op.keyName)
	if use == nil {
		op.generation = 0
		return nil, err
	}
	op.generation = use.Generation
	result := &Result{Replayed: true, Status: use.Status, Answer: use.Answer}
	known := idempotency.Use{Fingerprint: use.Fingerprint, ExpiresAt: use.ExpiresAt.Time(), OpenUntil: use.OpenUntil.Time()}
	if use.Answer == nil {
		if result.Comprobante, err = store.ComprobanteByID(q, use.ComprobanteID); err != nil {
			return nil, err
		}
		known.Final = result.Comprobante.Estado.Final()
	}
	switch op.policy.Judge(known, op.fingerprint, now.Time()) {
	case idempotency.Expired:
		return nil, nil
	case idempotency.Conflict:
		return nil, wire.KeyConflict.Refuse("Esta Idempotency-Key ya se usó con otro cuerpo o en otra ruta, y no se creó nada. " +
			"Repita la solicitud original sin cambios o, si es otra operación, use una clave nueva.")
	case idempotency.StillOpen:
		return nil, wire.StillOpen.Refuse("La primera solicitud con esta Idempotency-Key sigue esperando al SRI. " +
			"Repítala, con la misma clave, después de los segundos que indica Retry-After.").RetryIn(time.Second)
	}
	return result, nil
}

func (op *operation) earlierWithSameBody(q database.Querier) (string, error) {
	if op.generation == 0 {
		return "", nil
	}
	id, err := store.EarlierWithSameBody(q, op.keyName, op.fingerprint)
	if errors.Is(err, database.ErrNotFound) {
		return "", nil
	}
	return id, err
}

// refuse makes a 402 or a 422 the key's answer, where the dialect replays those.
// No other error claims a key: a retry is meant to outlive it.
func (op *operation) refuse(tx *database.Tx, err error) (*Result, error) {
	var refusal *wire.Refusal
	if op.Key == "" || !op.policy.StoresAnswer || !errors.As(err, &refusal) ||
		refusal.Kind != wire.Validation && refusal.Kind != wire.InsufficientCredits {
		return nil, err
	}
	problem := op.Dialect.Problem(refusal)
	problem.Detail += " Esta Idempotency-Key repetirá esta respuesta: para volver a intentarlo, use una clave nueva."
	result := &Result{Status: problem.Status, Answer: wire.Encode(problem)}
	op.claim(tx, result)
	return result, nil
}

// claim ties the key to the result.
func (op *operation) claim(tx *database.Tx, result *Result) {
	if op.Key == "" {
		return
	}
	now := tx.Now()
	use := &store.KeyUse{
		Generation: op.generation + 1, Fingerprint: op.fingerprint, ExpiresAt: database.Never,
		Status: result.Status, Answer: result.Answer,
	}
	if ttl := op.Caller.Account.Company.KeyTTL; ttl != 0 {
		use.ExpiresAt = now.Add(ttl)
	}
	if op.Wait > 0 {
		use.OpenUntil = now.Add(op.Wait)
	}
	if result.Comprobante != nil {
		use.ComprobanteID = result.Comprobante.ID
	}
	store.ClaimKey(tx, op.keyName, use)
}
