package xades_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func TestVerifyAgreesWithTheSRIsReplies(t *testing.T) {
	t.Parallel()
	var valid, invalid int
	for _, path := range must(filepath.Glob(filepath.Join(testkit.Shared(t, "sri", "replies"), "autorizacion-*.xml"))) {
		var reply struct {
			Answers []struct {
				Document string   `xml:"comprobante"`
				Codes    []string `xml:"mensajes>mensaje>identificador"`
			} `xml:"Body>autorizacionComprobanteResponse>RespuestaAutorizacionComprobante>autorizaciones>autorizacion"`
		}
		if err := xml.Unmarshal(must(os.ReadFile(path)), &reply); err != nil {
			t.Fatal(err)
		}
		for _, answer := range reply.Answers {
			if xades.SignatureValue([]byte(answer.Document)) == "" {
				continue
			}
			_, err := xades.Verify([]byte(answer.Document))
			if badSignature := slices.Contains(answer.Codes, "39"); badSignature != (err != nil) {
				t.Errorf("%s, codes %v: Verify = %v", filepath.Base(path), answer.Codes, err)
			} else if badSignature {
				invalid++
			} else {
				valid++
			}
		}
	}
	if valid < 3 || invalid < 1 {
		t.Errorf("met %d valid and %d invalid signatures", valid, invalid)
	}
}

// change is a list of regular expressions, each followed by its replacement,
// and the error that it should cause.
type change struct {
	edits []string
	want  string
}

func edit(edits ...string) change         { return change{edits: edits} }
func (c change) fails(want string) change { return change{c.edits, want} }

func (c change) apply(t *testing.T, signed []byte) []byte {
	t.Helper()
	for e := range slices.Chunk(c.edits, 2) {
		pattern := regexp.MustCompile("(?s)" + e[0])
		if !pattern.Match(signed) {
			t.Fatalf("nothing matches %s", e[0])
		}
		signed = pattern.ReplaceAll(signed, []byte(e[1]))
	}
	return signed
}

func (c change) check(t *testing.T, signed []byte) {
	t.Helper()
	if _, err := xades.Verify(signed); c.want != "" {
		wantError(t, err, c.want)
	} else if err != nil {
		t.Fatal(err)
	}
}

func TestVerifyAfterChanges(t *testing.T) {
	t.Parallel()
	signed := must(xadestest.Signer(t, ruc).Sign(factura(1), noon, 1))
	for name, c := range map[string]change{
		"a byte order mark":  edit(`^`, "\uFEFF"),
		"no declaration":     edit(`^<\?.*?>`, ""),
		"empty-element tags": edit(`></ds:DigestMethod>`, "/>"),
		"attribute order":    edit(`id="comprobante" version="1.1.0"`, `version='1.1.0'  id='comprobante'`),
		"a comment":          edit(`<detalles>`, "<detalles><!-- nota -->"),
		"CDATA":              edit(`Café de Loja`, "<![CDATA[Café]]> de Loj&#97;"),
		"an idle xmlns":      edit(`<detalles`, `$0 xmlns=""`),
		"a repeated xmlns":   edit(`<ds:X509Data`, `$0 xmlns:ds="http://www.w3.org/2000/09/xmldsig#"`),

		"an amount":            edit(`1\.50`, "0.50").fails("digest of factura"),
		"white space":          edit(`<detalles>`, "\n<detalles>").fails("digest of factura"),
		"a later element":      edit(`</factura>`, "<a></a>$0").fails("digest of factura"),
		"a repeated attribute": edit(`version="1.1.0"`, `version="9" $0`).fails("digest of factura"),
		"the signing time":     edit(`11:59:55`, "11:59:56").fails("digest of SignedProperties"),
		"the exponent":         edit(`>AQAB<`, ">Aw==<").fails("digest of KeyInfo"),
		"SignedInfo":           edit(`Signature-SignedInfo1`, "x").fails("SignatureValue was not made"),
		"the value":            edit(`(<ds:SignatureValue.*?>)`, "$1*").fails("not base64"),
		"no signature":         edit(`<ds:Signature .*</ds:Signature>`, "").fails("0 signatures"),
		"two signatures":       edit(`<ds:Signature .*</ds:Signature>`, "$0$0").fails("2 signatures"),
		"plain XMLDSig":        edit(`<ds:Object.*</ds:Object>`, "").fails("not XAdES-BES"),
		"another target":       edit(`Target="#`, "${0}x").fails("Target"),
		"a second root":        edit(`$`, "<factura/>").fails("2 root elements"),
		"text after the root":  edit(`$`, "x").fails("outside the root"),
		"a DOCTYPE":            edit(`<factura `, "<!DOCTYPE factura>$0").fails("DOCTYPE"),
		"cut short":            edit(`</factura>`, "").fails("read the XML"),
		"deep":                 edit(`<detalles>`, strings.Repeat("<a>", 100_000)).fails("depth"),
		"the signed document moved aside": edit(`(<factura .*?>)(.*)(<ds:Signature .*</ds:Signature>)`,
			"$1<a>$1$2</factura></a>$3").fails("digest of factura"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.check(t, c.apply(t, signed))
		})
	}
}

// The signatures here are xmlsec1's, so they are sound XMLDSig whatever else.
func TestVerifyOtherSignersForms(t *testing.T) {
	t.Parallel()
	own := newPair(t, keyA(), "-set_serial", "77", "-subj", "/C=EC/O=Firmas, Cía/emailAddress=a@b.ec/organizationIdentifier=VATEC-1")
	template := must(own.signer().Sign(factura(1), tomorrow(), 1))
	certDigest := sha256.Sum256(own.signer().Certificate().Raw)
	issuer := func(name string) change { return edit(`(<ds:X509IssuerName>)[^<]*`, "${1}"+name) }
	const keyInfoReference = `<ds:Reference URI="#Certificate1">.*?</ds:Reference>`

	for name, c := range map[string]change{
		"SHA-256": edit(`2000/09/xmldsig#rsa-sha1`, "2001/04/xmldsig-more#rsa-sha256", `2000/09/xmldsig#sha1`, "2001/04/xmlenc#sha256",
			`(<etsi:CertDigest>.*?<ds:DigestValue>)[^<]*`, "${1}"+base64.StdEncoding.EncodeToString(certDigest[:])),
		"other prefixes":     edit(`etsi([:=])`, "xades$1", `(</?)ds:`, "$1", `xmlns:ds`, "xmlns"),
		"a later xmlns":      edit(`( xmlns:etsi=".*?")(.*<etsi:QualifyingProperties)`, "$2$1"),
		"xmlns on the root":  edit(`<factura `, `$0 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" `),
		"reference order":    edit(`(<ds:Reference .*)(<ds:Reference Id="Reference-ID-1".*</ds:Reference>)`, "$2$1"),
		"no data properties": edit(`<etsi:SignedDataObjectProperties>.*</etsi:SignedDataObjectProperties>`, ""),
		"indented":           edit(`><(ds|etsi|detalle)`, ">\n  <$1"),
		"milliseconds":       edit(`-05:00<`, ".123Z<"),
		"no time zone":       edit(`-05:00<`, "<"),
		"issuer in RFC 1779": issuer(`OID.2.5.4.97=VATEC-1, EMAILADDRESS=a@b.ec, O="Firmas, Cía", C=EC`),
		"issuer shuffled":    issuer(`c=ec,2.5.4.97=#0c0756415445432d31,O=FIRMAS\2C  C\C3\ADa,EMAILADDRESS=a@b.ec`),

		"issuer with E":       issuer(`2.5.4.97=VATEC-1,E=a@b.ec,O=Firmas\, Cía,C=EC`).fails(`keyword "E"`),
		"issuer by OpenSSL":   issuer(`organizationIdentifier=VATEC-1,emailAddress=a@b.ec,O=Firmas\, Cía,C=EC`).fails("keyword"),
		"issuer's bare comma": issuer(`2.5.4.97=VATEC-1,EMAILADDRESS=a@b.ec,O=Firmas, Cía,C=EC`).fails("not an RFC 2253 name"),
		"issuer in part":      issuer(`O=Firmas\, Cía,C=EC`).fails("is not the certificate's issuer"),
		"another serial":      edit(`>77<`, ">78<").fails("X509SerialNumber"),
		"another certificate": edit(`(<etsi:CertDigest>.*?<ds:DigestValue>)`, "${1}AAAA").fails("digest of the certificate"),
		"no signing time":     edit(`<etsi:SigningTime>.*</etsi:SigningTime>`, "").fails("SigningTime"),
		"an empty URI":        edit(`URI="#comprobante"`, `URI=""`).fails("is not to #comprobante"),
		"no Type":             edit(` Type=".*?"`, "").fails("lacks its Type"),
		"KeyInfo twice":       edit(keyInfoReference, "$0$0").fails("is repeated"),
		"KeyInfo left out":    edit(keyInfoReference, "").fails("does not cover KeyInfo"),
		"properties left out": edit(`<ds:Reference Id="SignedP.*?</ds:Reference>`, "").fails("does not cover SignedProperties"),
		"document left out":   edit(`<ds:Reference Id="Reference-ID.*?</ds:Reference>`, "").fails("does not cover factura"),
		"exclusive C14N":      edit(`TR/2001/REC-xml-c14n-20010315`, "2001/10/xml-exc-c14n#").fails("not inclusive C14N"),
		"SHA-512":             edit(`2000/09/xmldsig#rsa-sha1`, "2001/04/xmldsig-more#rsa-sha512").fails("not supported"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := testkit.TempFile(t, "template.xml", c.apply(t, template))
			testkit.Run(t, "xmlsec1", "--sign", "--privkey-pem", own.key, "--enabled-key-data", "key-name",
				"--id-attr:id", "factura", "--id-attr:Id", "SignedProperties", "--output", path+".signed", path)
			c.check(t, must(os.ReadFile(path+".signed")))
		})
	}
}

// FuzzVerify also covers SignatureValue.
func FuzzVerify(f *testing.F) {
	f.Add(must(xadestest.Signer(f, ruc).Sign(factura(1), noon, 1)))
	f.Fuzz(func(t *testing.T, signed []byte) {
		xades.SignatureValue(signed)
		if _, err := xades.Verify(signed); err != nil {
			return
		}
		var read struct {
			Name string `xml:"infoTributaria>razonSocial"`
			Tax  string `xml:"detalles>detalle>impuestos>impuesto>valor"`
		}
		if xml.Unmarshal(signed, &read) == nil && (read.Name != `Ñandú & Pingüino <Cía> "Sur"` || read.Tax != "1.50") {
			t.Errorf("a changed document verifies: %+v", read)
		}
	})
}
