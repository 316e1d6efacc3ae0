package issuing

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// order is a request body on its way to becoming a draft.
type order struct {
	account *store.Account
	tipo    comprobante.Tipo
	request *comprobante.Request
	context comprobante.Context
	// resending is the ID of the comprobante that the body corrects, or zero.
	resending int64

	// The last build, which holds for as long as context stays the same.
	draft   *comprobante.Draft
	summary store.PackedSummary
	err     error
}

func (s *Service) newOrder(account *store.Account, tipo comprobante.Tipo, body jsontree.Value) *order {
	return &order{
		account: account, tipo: tipo, request: comprobante.Parse(tipo, body),
		context: comprobante.Context{Emisor: account.Company.Emisor, Ambiente: account.Ambiente, Catalog: s.Catalog},
	}
}

// callersOrder is an order that defaults to the series of the caller's API key.
func (s *Service) callersOrder(caller *store.APIKey, tipo comprobante.Tipo, body jsontree.Value) *order {
	o := s.newOrder(&caller.Account, tipo, body)
	if caller.Series != "" {
		o.context.Series, _ = comprobante.ParseSeries(caller.Series) // checked when the key was made
	}
	return o
}

// prepare builds the draft ahead of the transaction, where that can be done.
func (o *order) prepare(now database.Time) {
	if o.request.FacturaID() == "" {
		_, _ = o.build(links{}, now) // kept for the transaction, faults too
	}
}

// crowd names the series that the order will lock, as far as is known yet.
func (o *order) crowd() string {
	var series comprobante.Series
	if o.draft != nil {
		series = o.draft.Series
	}
	return strconv.FormatInt(o.account.ID, 10) + string(o.tipo) + series.String()
}

// build validates and totals the order, or returns a refusal with every fault.
func (o *order) build(links links, now database.Time) (*comprobante.Draft, error) {
	if today := comprobante.Today(now.Time()); today != o.context.Today || links.original != o.context.Original {
		o.context.Today, o.context.Original = today, links.original
		if o.draft, o.err = o.request.Build(o.context); o.err == nil {
			o.summary = store.PackSummary(&o.draft.Summary)
		}
	}
	var faults comprobante.Faults
	if o.err != nil && !errors.As(o.err, &faults) {
		return nil, o.err
	}
	if faults = slices.Concat(faults, links.faults); len(faults) > 0 {
		return nil, wire.Invalid(faults...)
	}
	return o.draft, links.conflict
}

// Validate checks and totals a body as Issue would, and stores nothing.
func (s *Service) Validate(ctx context.Context, caller *store.APIKey, tipo comprobante.Tipo, body jsontree.Value) (*comprobante.Summary, error) {
	o := s.callersOrder(caller, tipo, body)
	links, err := o.findLinks(s.DB.Read(ctx), unlocked)
	if err != nil {
		return nil, err
	}
	draft, err := o.build(links, s.DB.Now())
	if err != nil {
		return nil, err
	}
	return &draft.Summary, nil
}
