package store

import (
	"errors"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// Version is one text of a comprobante. Versions are never changed or deleted.
type Version struct {
	Number int
	// Document is the unsigned XML.
	Document []byte
	// Signed is exactly what the SRI is sent, or nil before signing.
	Signed   []byte
	SignedAt database.Time
}

// packedVersion is a version as it is stored.
type packedVersion struct {
	number                      int
	document, envelope, keyInfo []byte
	signedAt                    database.Time
}

const selectVersions = `SELECT v.version, v.document, s.envelope, ce.key_info, coalesce(s.signed_at, 0) FROM versions v
	LEFT JOIN signatures s ON s.comprobante_id = v.comprobante_id AND s.version = v.version
	LEFT JOIN certificates ce ON ce.id = s.certificate_id WHERE v.comprobante_id = ?`

func (p *packedVersion) fields() []any {
	return []any{&p.number, &p.document, &p.envelope, &p.keyInfo, &p.signedAt}
}

// Versions returns every version of a comprobante, the first at index 0.
func Versions(q database.Querier, comprobanteID int64) ([]Version, error) {
	packed, err := database.All(q, (*packedVersion).fields, selectVersions+` ORDER BY v.version`, comprobanteID)
	if err != nil {
		return nil, err
	}
	versions := make([]Version, len(packed))
	for i, p := range packed {
		if versions[i], err = p.unpack(); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// CurrentVersion returns the version that a comprobante shows.
func CurrentVersion(q database.Querier, c *Comprobante) (*Version, error) {
	packed, err := database.One(q, (*packedVersion).fields, selectVersions+` AND v.version = ?`, c.ID, c.Version)
	if errors.Is(err, database.ErrNotFound) {
		return nil, errMissingVersion
	}
	if err != nil {
		return nil, err
	}
	version, err := packed.unpack()
	return &version, err
}

// AddVersion gives a locked, rejected comprobante a new text to be signed.
func AddVersion(tx *database.Tx, c *Comprobante, summary comprobante.Summary, document []byte) {
	c.Version++
	c.Summary = summary
	insertVersion(tx, c, PackSummary(&summary), document)
	showVersion(tx, c)
}

// RevertVersion makes a locked comprobante show an earlier version, because
// that is the one the SRI authorised.
func RevertVersion(tx *database.Tx, c *Comprobante, number int) error {
	summary, err := database.One(tx, func(s *comprobante.Summary) []any { return []any{jsonColumn{s}} },
		`SELECT summary FROM versions WHERE comprobante_id = ? AND version = ?`, c.ID, number)
	if err != nil {
		return err
	}
	c.Version, c.Summary = number, *summary
	showVersion(tx, c)
	return nil
}

func showVersion(tx *database.Tx, c *Comprobante) {
	tx.Exec(`UPDATE comprobantes SET version = ?, referencia = ?, identificacion = ? WHERE id = ?`,
		c.Version, c.Summary.Referencia, c.Summary.Identificacion, c.ID)
}

// PackedSummary is a summary as it is stored.
type PackedSummary string

// PackSummary can be called ahead of the transaction, which others wait for.
func PackSummary(summary *comprobante.Summary) PackedSummary { return PackedSummary(jsonText(summary)) }

func insertVersion(tx *database.Tx, c *Comprobante, summary PackedSummary, document []byte) {
	tx.Exec(`INSERT INTO versions (comprobante_id, version, summary, document) VALUES (?, ?, ?, ?)`,
		c.ID, c.Version, string(summary), compress(document))
}

// Signature is the signed form of a version, packed ahead of the transaction that stores it.
type Signature struct {
	comprobanteID, certificateID int64
	version                      *Version
	envelope                     []byte
}

// NewSignature packs a signed version. KeyInfo is that of the certificate.
func NewSignature(comprobanteID int64, v *Version, certificateID int64, keyInfo []byte) *Signature {
	// Compressing grows a stack to 128 KiB, which the caller would keep while it waits for the SRI.
	envelope := make(chan []byte, 1)
	go func() { envelope <- packEnvelope(v, keyInfo) }()
	return &Signature{comprobanteID, certificateID, v, <-envelope}
}

// Insert stores the signature. The schema refuses a second one for a version.
func (s *Signature) Insert(tx *database.Tx) {
	tx.Exec(`INSERT INTO signatures (comprobante_id, version, certificate_id, signed_at, envelope) VALUES (?, ?, ?, ?, ?)`,
		s.comprobanteID, s.version.Number, s.certificateID, int64(s.version.SignedAt), s.envelope)
}
