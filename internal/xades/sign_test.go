package xades_test

import (
	"testing"
	"time"

	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func TestSignedDocumentVerifies(t *testing.T) {
	signer := xadestest.Signer(t, "1790012345001")
	signed, err := signer.Sign([]byte(`<factura id="comprobante" version="1.1.0"><a>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</a></factura>`), time.Now(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := xades.Verify(signed); err != nil {
		t.Fatal(err)
	}
	if signer.RUC() != "1790012345001" || len(xades.SignatureValue(signed)) != 344 {
		t.Fatal(signer.RUC(), xades.SignatureValue(signed))
	}
	xadestest.CheckWithXmlsec(t, signed)
}
