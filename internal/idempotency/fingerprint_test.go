package idempotency

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/testkit/property"
)

func fingerprintOf(t rapid.TB, body string) []byte {
	tree, err := jsontree.Parse([]byte(body))
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return Fingerprint("facturas", tree)
}

// Stored keys outlive upgrades, so this value must never change.
func TestFingerprintIsStable(t *testing.T) {
	const small = `{"b":[7.80,-1,0,"ñ",null,true,false],"a":{}}`
	for body, want := range map[string]string{
		small: "01379be7da066b5f120a320c4d8f33096f655108800f42cc2005353537ee02373f",
		"[" + strings.Repeat(small+",", 500) + "0]": "01f15253f78d7d72e06a0ad2b91b0bd06e43fc419eea13f34681074eef2bfa2041",
	} {
		if got := hex.EncodeToString(fingerprintOf(t, body)); got != want {
			t.Errorf("%.50s: got %s, want %s", body, got, want)
		}
	}
}

func TestFingerprintTellsApart(t *testing.T) {
	seen := map[string]string{}
	for _, body := range []string{
		`{}`, `[]`, `null`, `{"a":null}`, `{"a":75}`, `{"a":"75"}`, `{"a":-75}`, `{"a":750}`, `{"A":75}`, `{"a":[75]}`,
		`[1,2]`, `[2,1]`, `[[1],2]`, `[[1,2]]`, `["ab","c"]`, `["a","bc"]`, `[true]`, `[false]`, `["true"]`,
		`[9007199254740992]`, `[9007199254740993]`, `[0.1]`, `[0.10000000000000000001]`,
	} {
		sum := string(fingerprintOf(t, body))
		if other, ok := seen[sum]; ok {
			t.Errorf("%s and %s have one fingerprint", body, other)
		}
		seen[sum] = body
	}
	if bytes.Equal(Fingerprint("facturas", jsontree.Value{}), Fingerprint("retenciones", jsontree.Value{})) {
		t.Error("the route is no part of the fingerprint")
	}
}

// content draws a JSON value from few enough choices that two draws are often near each other.
func content(t *rapid.T, depth int) any {
	switch rapid.IntRange(0, 3+min(depth, 2)).Draw(t, "kind") {
	case 0:
		return nil
	case 1:
		return rapid.Bool().Draw(t, "bool")
	case 2:
		return rapid.IntRange(-120, 120).Draw(t, "cents")
	case 3:
		return rapid.StringOfN(rapid.RuneFrom([]rune(`añ1"`)), 0, 2, -1).Draw(t, "text")
	case 4:
		array := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			array = append(array, content(t, depth-1))
		}
		return array
	}
	object := map[string]any{}
	for range rapid.IntRange(0, 4).Draw(t, "members") {
		object[rapid.SampledFrom([]string{"a", "b", "ab", "ñ", ""}).Draw(t, "name")] = content(t, depth-1)
	}
	return object
}

// spell writes a value in one of the ways that JSON allows.
func spell(t *rapid.T, value any) string {
	space := rapid.SampledFrom([]string{"", " ", "\r\n\t"}).Draw(t, "space")
	var parts []string
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case int:
		decimal := strconv.FormatFloat(float64(value)/100, 'f', 2, 64)
		return rapid.SampledFrom([]string{decimal, decimal + "00", decimal + "E+0", fmt.Sprintf("%de-2", value), fmt.Sprintf("%de-3", value*10)}).Draw(t, "number")
	case string:
		return rapid.SampledFrom([]string{strconv.Quote(value), strconv.QuoteToASCII(value)}).Draw(t, "string")
	case []any:
		for _, item := range value {
			parts = append(parts, spell(t, item))
		}
		return "[" + strings.Join(parts, ","+space) + space + "]"
	case map[string]any:
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(value))).Draw(t, "order") {
			parts = append(parts, spell(t, name)+space+":"+spell(t, value[name]))
		}
		return "{" + space + strings.Join(parts, ",") + "}"
	}
	return "null"
}

func TestFingerprintFollowsContentAlone(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a, b := content(t, 3), content(t, 3)
		first := fingerprintOf(t, spell(t, a))
		if !bytes.Equal(first, fingerprintOf(t, spell(t, a))) {
			t.Fatal("two spellings of one content differ")
		}
		if bytes.Equal(first, fingerprintOf(t, spell(t, b))) != reflect.DeepEqual(a, b) {
			t.Fatalf("%v and %v", a, b)
		}
	})
}

func FuzzKey(f *testing.F) {
	for _, seed := range []string{"order-90210", `"a\"b"`, `""`, "a\xf1o", "a\tb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		for _, policy := range []*Policy{Emitoo, Golem} {
			key, err := policy.Key([]string{header})
			if err == nil && (key == "" || len([]rune(key)) > 255 || strings.ToValidUTF8(key, "") != key || strings.ContainsRune(key, 0)) {
				t.Errorf("%q gives the key %q", header, key)
			}
		}
	})
}
