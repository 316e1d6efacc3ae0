package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/wire"
)

const (
	maxBody = 1 << 20
	// longestHeard is how much of a refused body is read and dropped.
	longestHeard = 16 * maxBody
)

// readBody reads the whole body before any room is taken, so a slow client holds none.
func (c *call) readBody() ([]byte, error) {
	if c.r.ContentLength > maxBody {
		return nil, tooLarge()
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(c.r.ContentLength, 0), 64<<10)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	if tooLong := new(http.MaxBytesError); errors.As(err, &tooLong) {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, wire.InvalidJSON.Refuse("El cuerpo no llegó completo o tardó demasiado, y no se guardó nada. Repita la solicitud.")
	}
	return body.Bytes(), nil
}

// hearOut prepares a refusal that may come before the body has been read, and
// returns the function to call once it is written. Closing on a client that is
// still sending would reset the connection, and it would never see why.
func (c *call) hearOut() (after func()) {
	response := http.NewResponseController(c.w)
	if c.r.ContentLength == 0 || c.r.Header.Get("Expect") != "" || response.EnableFullDuplex() != nil {
		return func() {}
	}
	if c.r.ContentLength < 0 || c.r.ContentLength > longestHeard {
		c.w.Header().Set("Connection", "close") // no request can follow what may be left unread
	}
	return func() {
		if response.Flush() == nil {
			_, _ = io.CopyN(io.Discard, c.r.Body, longestHeard)
		}
	}
}

func tooLarge() error {
	return wire.TooLarge.Refuse("El cuerpo supera 1 MiB y no se guardó nada. Divida la operación en varios comprobantes.")
}

// withJSON parses a body and works on it, within the server's capacity.
func (c *call) withJSON(body []byte, work func(jsontree.Value) error) error {
	weight := int64(1 + len(body)/bodyUnit)
	if err := c.limits.admit(c.ctx, weight); err != nil {
		return err
	}
	defer c.limits.room.Release(weight)
	tree, err := jsontree.Parse(body)
	if err != nil {
		return wire.InvalidJSON.Refuse("No se guardó nada: %s.", err)
	}
	return work(tree)
}

// decode reads a body into a request struct. No body, or null, is an empty object.
func (c *call) decode(into any) error {
	body, err := c.readBody()
	if err != nil {
		return err
	}
	if text := bytes.TrimSpace(body); len(text) == 0 || string(text) == "null" {
		body = []byte("{}")
	}
	return c.withJSON(body, func(tree jsontree.Value) error {
		if faults := comprobante.Decode(tree, into); faults != nil {
			return wire.Invalid(faults...)
		}
		return nil
	})
}
