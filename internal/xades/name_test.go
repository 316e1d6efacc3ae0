package xades_test

import (
	"encoding/hex"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/testkit"
)

// compareNames takes names in pairs, as DER and as text, both in hexadecimal,
// and compares them as the SRI's validator does.
const compareNames = `
import java.util.HexFormat;
import javax.security.auth.x500.X500Principal;

class Compare {
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < args.length; i += 2) {
      var encoded = new X500Principal(HexFormat.of().parseHex(args[i]));
      var written = new X500Principal(new String(HexFormat.of().parseHex(args[i + 1]), "UTF-8"));
      System.out.println(encoded.equals(written) ? "same" : "differs: " + encoded);
    }
  }
}`

var issuerName = regexp.MustCompile(`<ds:X509IssuerName>([^<]*)`)

func TestJavaReadsTheIssuerAsTheCertificates(t *testing.T) {
	t.Parallel()
	const hugeSerial = "1461501637330902918203684832716283019655932542975123"
	oldStrings := testkit.TempFile(t, "old.cnf", []byte("[req]\nstring_mask=default\ndistinguished_name=dn\n[dn]\n"))
	cases := []struct {
		subject, want string
		args          []string
	}{
		{subject: "/C=EC/O=BANCO CENTRAL DEL ECUADOR/OU=ENTIDAD DE CERTIFICACION DE INFORMACION-ECIBCE/L=QUITO/CN=AC BANCO CENTRAL DEL ECUADOR",
			want: "CN=AC BANCO CENTRAL DEL ECUADOR,L=QUITO,OU=ENTIDAD DE CERTIFICACION DE INFORMACION-ECIBCE,O=BANCO CENTRAL DEL ECUADOR,C=EC"},
		{subject: "/C=ES/CN=UANATACA CA2 2016/organizationIdentifier=VATES-A66721499",
			want: "2.5.4.97=#0c0f56415445532d413636373231343939,CN=UANATACA CA2 2016,C=ES"},
		{subject: "/emailAddress=a@b.ec/serialNumber=17/ST=Azuay", want: "ST=Azuay,2.5.4.5=#13023137,1.2.840.113549.1.9.1=#16066140622e6563"},
		{subject: "/O=Firmas, S.A./OU=B/OU=A", want: `OU=A,OU=B,O=Firmas\, S.A.`},
		{subject: `/CN=Ñandú & Pingüino <Cía> "Sur"`, want: `CN=Ñandú & Pingüino \<Cía\> \"Sur\"`},
		{subject: `/L=a /O=a\+b;c\\d=e/CN=#1`, want: `CN=\#1,O=a\+b\;c\\d\=e,L=#0c026120`},
		{subject: "/CN=A+OU=B", want: "CN=A+OU=B"},
		{subject: "/CN=a\rb", want: "CN=#0c03610d62"},
		{subject: "/O=Cía/CN=€", want: "CN=#1e0220ac,O=#140343ed61", args: []string{"-config", oldStrings}},
	}
	java := []string{"-XX:TieredStopAtLevel=1", testkit.TempFile(t, "Compare.java", []byte(compareNames))}
	for _, c := range cases {
		signer := newPair(t, keyA(), append(c.args, "-subj", c.subject, "-set_serial", hugeSerial)...).signer()
		signed := must(signer.Sign(factura(1), tomorrow(), 1))
		wantValid(t, signed)
		written := html.UnescapeString(issuerName.FindStringSubmatch(string(signed))[1])
		if written != c.want {
			t.Errorf("issuer is %s, want %s", written, c.want)
		}
		if !strings.Contains(string(signed), "<ds:X509SerialNumber>"+hugeSerial+"<") {
			t.Error("the serial number is not whole")
		}
		java = append(java, hex.EncodeToString(signer.Certificate().RawIssuer), hex.EncodeToString([]byte(written)))
	}
	if out := testkit.Run(t, "java", java...); strings.Count(out, "same\n") != len(cases) {
		t.Errorf("Java says:\n%s", out)
	}
}
