package jsontree

import (
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestParseKeepsWhatWasSent(t *testing.T) {
	value, err := Parse([]byte("\ufeff{\"b\": [1.10, null, true], \"a\": \"\\u00f1\"}\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	b, a := value.Items[0], value.Items[1]
	if b.Name != "b" || b.Items[0].Text != "1.10" || b.Items[1].Kind != Null || b.Items[2].Text != "true" || a.Text != "ñ" {
		t.Errorf("got %+v", value)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for body, want := range map[string]string{
		"":                                  "vacío",
		`{"a":1`:                            "incompleto",
		"{\"a\":1,\n \"a\":2}":              `"a" está repetido, en la línea 2`,
		`{"a":1,"\u0061":2}`:                "repetido",
		`{"a":1,}`:                          "mal formado en la línea 1",
		`{"a":NaN}`:                         "mal formado",
		`{} {}`:                             "sobra texto",
		"{\"a\":\"\xf1\"}":                  "UTF-8",
		`[1e33]`:                            "exponente",
		`[1e-9999999999999999]`:             "exponente",
		"[" + strings.Repeat("1", 33) + "]": "32 dígitos",
		strings.Repeat("[", 33) + strings.Repeat("]", 33): "32 niveles",
	} {
		if _, err := Parse([]byte(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", body, err, want)
		}
	}
}

func TestParseAcceptsWhatIsAtTheLimits(t *testing.T) {
	body := strings.Repeat("[", MaxDepth) + strings.Repeat("9", MaxDigits) + "e-32" + strings.Repeat("]", MaxDepth)
	if _, err := Parse([]byte(body)); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a":[1,2.5e3,"x",null,{"b":false}]}`))
	f.Add([]byte(`[{]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		_, err := Parse(body)
		if err == nil && !jsontext.Value(strings.TrimPrefix(string(body), "\ufeff")).IsValid() {
			t.Errorf("accepted %q", body)
		}
	})
}

func FuzzParseDecimal(f *testing.F) {
	for _, seed := range []string{"7.80", "78e-1", "-0.0", "007", ".5", "1e+2", "1e", "100"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number, err := ParseDecimal(text)
		if err != nil {
			return
		}
		got, _ := new(big.Rat).SetString("0" + number.Digits + ".0e" + strconv.Itoa(number.Exponent))
		if number.Negative {
			got.Neg(got)
		}
		if want, ok := new(big.Rat).SetString(text); !ok || got.Cmp(want) != 0 || strings.Trim(number.Digits, "0") != number.Digits {
			t.Errorf("%q read as %+v", text, number)
		}
	})
}
