package monthend

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"io"
	"time"

	"github.com/klauspost/compress/flate"
	"golang.org/x/sync/errgroup"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/files"
	"github.com/unavez/unavez/internal/store"
)

var (
	ambienteFolders = map[comprobante.Ambiente]string{
		comprobante.Produccion: "produccion/", comprobante.Pruebas: "pruebas-sin-validez-tributaria/",
	}
	estadoFolders = map[store.Estado]string{
		store.Autorizado: "autorizados/", store.Anulado: "anulados/",
		store.Devuelto: "rechazados/", store.NoAutorizado: "rechazados/",
		store.Pendiente: "pendientes/", store.EnProceso: "pendientes/",
	}
)

// Exporter writes a month's XML files and the accountant's CSV files as one ZIP.
type Exporter struct {
	DB      *database.DB
	Catalog *comprobante.Catalog
	// Spanish writes CSV with semicolons and decimal commas, as Excel expects in Spanish.
	Spanish  bool
	Listener Listener
}

// ErrEmpty says that a scope has no comprobante to export.
var ErrEmpty = errors.New("no comprobante was issued in that month; check --month, --ruc and --env")

// Run exports a scope as it stood at one instant, so that files, rows and sums agree.
func (e *Exporter) Run(ctx context.Context, scope Scope, w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	archive := newArchive(buffered)
	err := e.DB.Snapshot(ctx, func(q database.Querier) error {
		parts, err := scope.parts(q, e.Listener)
		if err == nil && len(parts) == 0 {
			return ErrEmpty
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			err = e.newBook(q, archive, parts[i]).write(ctx)
		}
		return err
	})
	if err != nil {
		return err // with no directory, no reader takes what was written for a whole ZIP
	}
	return errors.Join(archive.Close(), buffered.Flush())
}

// newArchive deflates with a compressor that is cheap to reset, which with
// thousands of small files is most of the cost.
func newArchive(w io.Writer) *zip.Writer {
	archive := zip.NewWriter(w)
	deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // a valid level cannot fail
	archive.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
		deflater.Reset(entry)
		return deflater, nil
	})
	return archive
}

// book is the export of one account: a folder of the ZIP.
type book struct {
	*Exporter
	part
	q       database.Querier
	archive *zip.Writer
	folder  string
	now     time.Time
	totals  *totals
	// missing holds, by id, why a comprobante has no XML file.
	missing map[int64]string
}

func (e *Exporter) newBook(q database.Querier, archive *zip.Writer, p part) *book {
	return &book{
		Exporter: e, part: p, q: q, archive: archive, now: e.DB.Now().Time().In(ecuador.Zone),
		folder: ambienteFolders[p.account.Ambiente] + p.account.Company.Emisor.RUC + "/",
		totals: newTotals(), missing: map[int64]string{},
	}
}

// write reads the month once for each file, since a ZIP takes one at a time and
// the listing's columns depend on the rates that the month used.
func (b *book) write(ctx context.Context) error {
	if err := b.writeXML(ctx); err != nil {
		return err
	}
	if err := b.writeListing(); err != nil {
		return err
	}
	if err := b.writeWithholdings(); err != nil {
		return err
	}
	return b.writeSummary()
}

func (b *book) create(name string) (io.Writer, error) {
	return b.archive.CreateHeader(&zip.FileHeader{Name: b.folder + name, Method: zip.Deflate, Modified: b.now})
}

func (b *book) writeSheet(name string, headings []string, fill func(*sheet) error) error {
	w, err := b.create(name)
	if err != nil {
		return err
	}
	s, err := newSheet(w, b.Spanish, headings...)
	if err != nil {
		return err
	}
	if err := fill(s); err != nil {
		return err
	}
	return s.close()
}

func xmlPath(c *store.Comprobante) string {
	return estadoFolders[c.Estado] + c.Tipo.Route() + "/" + c.Clave + ".xml"
}

type entry struct {
	path    string
	content []byte
}

// writeXML reads on one core and compresses on another.
func (b *book) writeXML(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	entries := make(chan entry, 64)
	group.Go(func() error {
		defer close(entries)
		return store.Walk(b.q, b.filter, func(c *store.Comprobante) error { return b.readXML(ctx, c, entries) })
	})
	group.Go(func() error {
		for e := range entries {
			w, err := b.create(e.path)
			if err != nil {
				return err
			}
			if _, err := w.Write(e.content); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (b *book) readXML(ctx context.Context, c *store.Comprobante, entries chan<- entry) error {
	b.totals.add(c)
	file, err := files.XML(b.q, c)
	switch {
	case errors.Is(err, files.ErrUnsigned) && !c.Estado.Final():
		b.missing[c.ID] = "Aún no está firmado."
		b.Listener.Done(c, Unsigned, "")
		return nil
	case err != nil:
		// One damaged comprobante must not withhold the rest, but a store that has gone ends the job.
		if _, gone := store.ComprobanteByID(b.q, c.ID); gone != nil {
			return err
		}
		b.missing[c.ID] = "No se pudo leer su XML."
		b.Listener.Done(c, Failed, "its XML is left out, and `unavez verify` tells more: "+err.Error())
		return nil
	}
	select {
	case entries <- entry{xmlPath(c), file.Content}:
		b.Listener.Done(c, Exported, "")
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// document returns what a comprobante's XML says, or nil if that cannot be read.
func (b *book) document(c *store.Comprobante) (*comprobante.Document, error) {
	version, err := store.CurrentVersion(b.q, c)
	if err == nil {
		return comprobante.Read(version.Document)
	}
	if _, reported := b.missing[c.ID]; reported {
		return nil, nil
	}
	return nil, err
}
