// Package files makes the two files of a comprobante: its XML and its RIDE.
package files

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/ride"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// ErrUnsigned says that the comprobante's current version has no signature yet.
var ErrUnsigned = errors.New("the comprobante is not signed yet")

// File is a document to download or attach.
type File struct {
	Name, ContentType string
	Content           []byte
}

// XML returns the signed XML, inside <autorizacion> once it is authorised.
func XML(q database.Querier, c *store.Comprobante) (*File, error) {
	version, err := store.CurrentVersion(q, c)
	if err != nil {
		return nil, err
	}
	if version.Signed == nil {
		return nil, ErrUnsigned
	}
	content := version.Signed
	if c.Estado.WasAuthorized() {
		content = sri.AuthorizedXML(c.Clave, c.AuthorizedAt.Time().In(ecuador.Zone), string(c.ParsedClave().Ambiente), content)
	}
	return &File{c.Clave + ".xml", "application/xml; charset=utf-8", content}, nil
}

// rendering bounds the RIDEs being drawn at once, each of which takes megabytes.
var rendering = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

const renderingWait = 3 * time.Second

// PDF returns the RIDE, in any state. It refuses rather than wait long for its turn.
func PDF(ctx context.Context, q database.Querier, catalog *comprobante.Catalog, account *store.Account, c *store.Comprobante) (*File, error) {
	ctx, cancel := context.WithTimeout(ctx, renderingWait)
	defer cancel()
	if rendering.Acquire(ctx, 1) != nil {
		return nil, wire.Unavailable.Refuse("Hay demasiados RIDE en cola. Pida este de nuevo en unos segundos.").RetryIn(renderingWait)
	}
	defer rendering.Release(1)
	version, err := store.CurrentVersion(q, c)
	if err != nil {
		return nil, err
	}
	logo, err := store.Logo(q, account.Company.ID)
	if err != nil {
		return nil, err
	}
	content, err := ride.Render(ride.Input{
		XML: version.Document, Estado: string(c.Estado), AuthorizedAt: c.AuthorizedAt.Time(), Logo: logo, Catalog: catalog,
	})
	return &File{c.Clave + ".pdf", "application/pdf", content}, err
}

// Serve sends the file as a response.
func (f *File) Serve(w http.ResponseWriter) {
	w.Header().Set("Content-Type", f.ContentType)
	w.Header().Set("Content-Disposition", `inline; filename="`+f.Name+`"`)
	w.Header().Set("Content-Length", strconv.Itoa(len(f.Content)))
	_, _ = w.Write(f.Content) // a client that has left needs no answer
}
