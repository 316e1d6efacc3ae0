package audit

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/xades"
)

// pageSize bounds how many comprobantes are read at once.
const pageSize = 200

// checkComprobantes reads the store on one goroutine and examines it on every core.
func (a *auditor) checkComprobantes() error {
	var (
		workers sync.WaitGroup
		results sync.Mutex
		queue   = make(chan *store.Dossier, pageSize)
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for dossier := range queue {
				e := examination{Dossier: dossier, owner: a.series[dossier.SeriesID]}
				e.run()
				results.Lock()
				a.Comprobantes++
				a.Signatures += e.signatures
				for _, f := range e.findings {
					a.report(f.Check, f.Subject, "%s", f.Problem)
				}
				results.Unlock()
			}
		})
	}
	defer workers.Wait()
	defer close(queue)
	for after := int64(0); ; {
		page, err := store.Dossiers(a.q, after, pageSize, a.now)
		if len(page) == 0 || err != nil {
			return err
		}
		after = page[len(page)-1].ID
		for i := range page {
			queue <- &page[i]
		}
	}
}

// examination is the check of one comprobante. It does not use the database.
type examination struct {
	*store.Dossier
	owner
	findings   []Finding
	signatures int64
}

func (e *examination) fail(check, format string, args ...any) {
	e.findings = append(e.findings, Finding{check, e.PublicID, fmt.Sprintf(format, args...)})
}

func (e *examination) run() {
	e.checkReply()
	clave, claveOK := e.checkClave()
	versions, err := e.Decode()
	if err != nil {
		e.fail("documents", "%v", err)
		return
	}
	e.checkHistory(versions)
	if e.Referencia != e.Summary.Referencia || e.Identificacion != e.Summary.Identificacion {
		e.fail("documents", "the referencia or identificacion that searches use is not that of version %d", e.Version)
	}
	for _, version := range versions {
		e.checkSignature(version.Version)
		document, err := comprobante.Read(version.Document)
		if err != nil {
			e.fail("documents", "version %d: %v", version.Number, err)
			continue
		}
		stated := statedIn(document)
		if claveOK && !agrees(clave, document, stated.fecha) {
			e.fail("claves", "the XML of version %d does not bear its clave de acceso, number and date", version.Number)
		}
		if name := stated.differsFrom(version.Summary); name != "" {
			e.fail("totals", "version %d: %s is not the same in the store and in the XML", version.Number, name)
		}
	}
}

func (e *examination) checkReply() {
	if e.Reply == nil {
		if e.OwesReply {
			e.fail("keys", "its key is live and has no stored reply")
		}
		return
	}
	var named struct {
		ID    string `json:"id"`
		Clave string `json:"clave_acceso"`
	}
	if json.Unmarshal(e.Reply, &named) != nil || named.ID != e.PublicID || named.Clave != e.Clave {
		e.fail("keys", "its stored reply is damaged or names another comprobante")
	}
}

func (e *examination) checkClave() (comprobante.Clave, bool) {
	clave, err := comprobante.ParseClave(e.Clave)
	switch {
	case err != nil:
		e.fail("claves", "%v", err)
	case e.account == nil || e.series.SeriesKey != store.SeriesKey{AccountID: e.AccountID, Tipo: e.Tipo, Code: clave.Series.String()}:
		e.fail("claves", "its series is missing, or is not that of its account, type and clave de acceso")
	case clave.Fecha != e.Fecha || clave.Tipo != e.Tipo || clave.Secuencial != e.Secuencial ||
		clave.RUC != e.account.Company.Emisor.RUC || clave.Ambiente != e.account.Ambiente:
		e.fail("claves", "its clave de acceso has another date, type, number, RUC or environment")
	}
	return clave, err == nil
}

// agrees reports whether a document is the one that a clave describes. A guía states no date.
func agrees(clave comprobante.Clave, d *comprobante.Document, fecha string) bool {
	info := d.InfoTributaria
	return info.ClaveAcceso == clave.String() && info.RUC == clave.RUC && info.Ambiente == clave.Ambiente.Code() &&
		d.Tipo() == clave.Tipo && d.Numero() == clave.Series.Numero(clave.Secuencial) &&
		(clave.Tipo == comprobante.GuiaRemision || fecha == clave.Fecha.DayFirst())
}

func (e *examination) checkSignature(v store.Version) {
	if v.Signed == nil {
		return
	}
	e.signatures++
	if _, err := xades.Verify(v.Signed); err != nil {
		e.fail("signatures", "version %d: %v", v.Number, err)
		return
	}
	before, rest, _ := bytes.Cut(v.Signed, []byte("<ds:Signature "))
	_, after, _ := bytes.Cut(rest, []byte("</ds:Signature>"))
	if !bytes.HasSuffix(slices.Concat(before, after), v.Document) {
		e.fail("signatures", "the signature of version %d is of another text", v.Number)
	}
}
