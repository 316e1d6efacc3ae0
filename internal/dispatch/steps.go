package dispatch

import (
	"fmt"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
)

// The SRI's codes that are not a rejection, or not only one.
const (
	codeClaveKnown  = "43"
	codeNumberTaken = "45"
	codeInternal    = "50"
	codeProcessing  = "70"
)

const (
	// silenceGrace is how long "zero comprobantes" may last before we act on it.
	silenceGrace = 20 * time.Second
	// watchFor is the time that the SRI allows itself to decide.
	watchFor = 24 * time.Hour
	// certificateWait only backs up `company set`, which resumes the work at once.
	certificateWait = 10 * time.Minute
)

// step is what a comprobante's job does next.
type step string

const (
	toSign step = ""
	// unknown: the bytes may have reached the SRI. Ask, then send them again.
	unknown step = "unknown"
	// received: the SRI said that it has the clave, or the number. Ask until it decides.
	received step = "received"
	// watching: rejected, but an earlier submission may yet be authorised.
	watching step = "watching"
)

// sign signs the current version and sends it. The signature is stored first, so
// that the SRI never sees bytes that a crash could make us forget.
func (a *attempt) sign() error {
	company := &a.account.Company
	if !company.CanSign(a.db.Now()) {
		return a.awaitCertificate()
	}
	signer, err := a.tenants.Signer(a.ctx, company.CertificateID)
	if err != nil {
		return err
	}
	version := a.version()
	a.Priority.background(func() {
		version.SignedAt = a.db.Now()
		version.Signed, err = signer.Sign(version.Document, version.SignedAt.Time(), version.Number)
	})
	if err != nil {
		return err
	}
	a.note(store.EnProceso, "")
	// An earlier version may be with the SRI still.
	a.Uncertain = version.Number > 1
	signature := store.NewSignature(a.c.ID, version, company.CertificateID, signer.KeyInfo())
	return a.send(func(tx *database.Tx) {
		signature.Insert(tx)
		store.RememberParty(tx, a.c) // here rather than while a client waits
	})
}

func (a *attempt) awaitCertificate() error {
	if a.Failures++; a.Failures == 1 {
		a.note("", "No se puede firmar: el certificado no está vigente. Continuará al cargar otro con `unavez company set --cert`.")
	}
	return a.write(func(tx *database.Tx) error {
		fresh, err := store.AccountByID(tx, a.account.ID)
		if err != nil {
			return err
		}
		if fresh.Company.CanSign(tx.Now()) { // renewed within the last second
			return a.save(tx, a.progress, 250*time.Millisecond)
		}
		return a.save(tx, a.progress, certificateWait)
	})
}

// send submits the signed bytes. It first records that it is about to, which
// fences a server that has lost the job and tells a successor to ask first.
func (a *attempt) send(alsoStore func(*database.Tx)) error {
	err := a.write(func(tx *database.Tx) error {
		ifInterrupted := a.progress
		ifInterrupted.Step, ifInterrupted.Uncertain = unknown, true
		if err := a.save(tx, ifInterrupted, 0); err != nil || alsoStore == nil {
			return err
		}
		alsoStore(tx)
		return nil
	})
	if err != nil {
		return err
	}
	reception, err := a.submit(a.ctx, a.account, a.job, a.version().Signed)
	if err == nil && reception.Has(codeInternal) {
		err = &sri.Error{Text: "El SRI informó un error interno (código 50)."}
	}
	if err != nil {
		a.Step, a.Uncertain = unknown, true
		return a.retry("Envío", err)
	}
	a.Step, a.Polls, a.SilentSince, a.Failures, a.Collision = received, 0, 0, 0, nil
	switch {
	case reception.Received:
		a.note("", "Envío: RECIBIDA.")
	case reception.Has(codeClaveKnown), reception.Has(codeProcessing):
		a.note("", "Envío: el SRI ya tiene esta clave de acceso.")
	case reception.Has(codeNumberTaken):
		a.note("", "Envío: el SRI ya tiene este número; se consulta si es de este comprobante.")
		a.Collision = reception.Messages
	default:
		return a.reject(store.Devuelto, reception.Messages)
	}
	return a.ask()
}

// ask queries the clave and acts on the answer.
func (a *attempt) ask() error {
	a.job.Pass()
	answers, err := a.authorizations(a.ctx, a.account, a.c.Clave)
	if err != nil {
		return a.retry("Consulta", err)
	}
	verdict := judge(answers, a.versions)
	switch {
	case verdict.State == sri.Authorized:
		return a.authorize(verdict)
	case a.Step == watching:
		return a.keepWatching()
	case verdict.State == sri.Refused:
		return a.reject(store.NoAutorizado, verdict.Messages)
	case verdict.State == sri.Processing:
		a.Step, a.SilentSince = received, 0
		return a.pollLater()
	}
	return a.noTrace()
}

// noTrace handles an SRI that shows nothing of the current version. That is
// sometimes false, so by itself it is never a rejection.
func (a *attempt) noTrace() error {
	if a.Step == unknown {
		return a.send(nil)
	}
	if a.SilentSince == 0 {
		a.SilentSince = a.db.Now()
	}
	silence := a.db.Now().Sub(a.SilentSince).Abs()
	switch {
	case a.Collision != nil && (!a.Uncertain || silence >= silenceGrace):
		// Another document owns the number. It is never ours to renumber.
		return a.reject(store.Devuelto, a.Collision)
	case a.Collision == nil && silence >= silenceGrace<<min(a.Resends/3, 5):
		a.Resends++
		a.Uncertain = true
		a.note("", fmt.Sprintf("Consulta: el SRI no lo muestra después de %.0f s; se envían otra vez los mismos bytes.", silence.Seconds()))
		return a.send(nil)
	}
	return a.pollLater()
}

// pollLater asks quickly at first, then less and less often. It goes by the
// count of polls, which a jump of the clock does not move.
func (a *attempt) pollLater() error {
	a.Failures = 0
	a.Polls++
	delay := min(time.Duration(a.Polls*a.Polls)*50*time.Millisecond+150*time.Millisecond, 20*time.Second)
	switch {
	case a.SilentSince != 0 && a.Polls < 20:
		delay = min(delay, 2*time.Second) // so as to act soon after the grace ends
	case a.Polls > 200: // about an hour
		delay = 2 * time.Minute
	}
	return a.later(delay)
}

func (a *attempt) keepWatching() error {
	a.Failures = 0
	age := a.db.Now().Sub(a.WatchedSince).Abs()
	if age >= watchFor {
		return a.write(a.job.Finish)
	}
	return a.later(min(max(age/4, 2*time.Second), 30*time.Minute))
}
