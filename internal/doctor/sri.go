package doctor

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
)

const (
	callTimeout = 8 * time.Second
	// The SRI fails a call now and then while it is up.
	attempts = 3
	// Signatures are dated 5 s back, so a clock less than that ahead does no harm.
	noticeableSkew = 5 * time.Second
	harmfulSkew    = time.Minute
)

func (d *Doctor) checkSRI(ctx context.Context, account *store.Account) {
	env, base := account.Ambiente, d.SRI[account.Ambiente]
	client, err := sri.NewClient(base, callTimeout)
	if err != nil {
		d.say(Failure, "sri", "%s: %v. Correct --sri-%s.", env, err, env)
		return
	}
	took, err := d.query(ctx, client, account)
	if ctx.Err() != nil {
		return
	}
	if failure, ok := errors.AsType[*sri.Error](err); ok {
		d.say(Failure, "sri", "%s: no usable answer from %s in %d tries (%s). %s", env, base, attempts, failure.Kind, advice(failure))
		return
	}
	d.say(OK, "sri", "%s: %s answered a query in %s.", env, base, took.Round(time.Millisecond))
	d.checkSRIClock(ctx, env, base)
}

// query asks about a clave that stands for no document.
func (d *Doctor) query(ctx context.Context, client *sri.Client, account *store.Account) (time.Duration, error) {
	clave := comprobante.Clave{
		Fecha: comprobante.Today(d.Now()), Tipo: comprobante.Factura, RUC: account.Company.Emisor.RUC, Ambiente: account.Ambiente,
		Secuencial: store.LastNumber,
	}
	clave.Series, _ = comprobante.ParseSeries("999-999") // a valid one cannot fail
	for attempt := 1; ; attempt++ {
		start := time.Now()
		_, err := client.Authorizations(ctx, clave.String())
		if err == nil || attempt == attempts || ctx.Err() != nil {
			return time.Since(start), err
		}
		time.Sleep(d.Pause)
	}
}

func advice(failure *sri.Error) string {
	switch failure.Kind {
	case sri.KindTLS:
		return "Update this machine's CA certificates and check its date, and that no proxy intercepts TLS."
	case sri.KindNetwork, sri.KindTimeout:
		return "Check the address, DNS, firewall and HTTPS_PROXY. If the SRI is down, comprobantes wait and are sent when it is back."
	default:
		return "Check the address. If it is right, the SRI is failing: comprobantes wait and are sent when it is back."
	}
}

// checkSRIClock compares the clock that dates signatures with the SRI's.
func (d *Doctor) checkSRIClock(ctx context.Context, env comprobante.Ambiente, base string) {
	before := d.DB.Now().Time()
	theirs, err := serverDate(ctx, base)
	if err != nil {
		d.say(Warning, "clock", "%s: the SRI did not give its time. Make sure that NTP is on.", env)
		return
	}
	// The header was written at some point of the call, and drops the fraction of its second.
	ahead, behind := before.Sub(theirs.Add(time.Second)), theirs.Sub(d.DB.Now().Time())
	skew, way := ahead, "ahead of the SRI, which refuses signatures from the future (error 39)"
	if behind > ahead {
		skew, way = behind, "behind the SRI, so comprobantes may get the wrong date"
	}
	if skew <= noticeableSkew {
		d.say(OK, "clock", "%s: within %s of the SRI.", env, noticeableSkew)
		return
	}
	level, whose := Warning, "this machine"
	if skew > harmfulSkew {
		level = Failure
	}
	if d.DB.Shared() {
		whose = "PostgreSQL's machine"
	}
	d.say(level, "clock", "%s: %s %s. Turn on NTP on %s.", env, skew.Round(time.Second), way, whose)
}

// serverDate reads the Date header, which an answer of any status carries. A bare transport follows no redirect.
func serverDate(ctx context.Context, address string) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err != nil {
		return time.Time{}, err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return time.Time{}, err
	}
	defer response.Body.Close()
	return http.ParseTime(response.Header.Get("Date"))
}
