package sri

import (
	"os"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/testkit"
)

func TestEveryCodeHasAdviceAndIsDocumented(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testkit.Root("docs", "sri-messages.md"))
	if err != nil {
		t.Fatal(err)
	}
	for code := range strings.FieldsSeq("2 10 26 27 28 34 35 36 37 39 40 42 43 45 46 47 48 49 50 52 56 57 58 59 60 62 63 64 65 67 68 69 70 80 82 92 99") {
		if Advice(Message{Codigo: code}) == unknownError {
			t.Errorf("code %s has no advice of its own", code)
		}
		if !strings.Contains(string(page), "\n| "+code+" |") {
			t.Errorf("code %s is not in the manual", code)
		}
	}
}

func TestAdviceNeverDuplicatesASale(t *testing.T) {
	t.Parallel()
	for code, text := range advice {
		if strings.Contains(text, "emita") && !strings.Contains(text, "reemplaza_a") {
			t.Errorf("code %s advises issuing again without reemplaza_a", code)
		}
	}
	for _, code := range []string{"43", "70", "59", "60", "62", "68", "80", "99"} {
		if text := advice[code]; strings.Contains(text, "reenviar") || strings.Contains(text, "reemplaza_a") {
			t.Errorf("code %s is no rejection, but its advice is %q", code, text)
		}
	}
}

func TestAdviceForUnknownCodes(t *testing.T) {
	t.Parallel()
	if got := Advice(Message{Codigo: "123", Tipo: "ERROR"}); !strings.Contains(got, "reenviar") {
		t.Errorf("error: %q", got)
	}
	if got := Advice(Message{Codigo: "123", Tipo: "ADVERTENCIA"}); !strings.Contains(got, "advertencia") {
		t.Errorf("warning: %q", got)
	}
}
