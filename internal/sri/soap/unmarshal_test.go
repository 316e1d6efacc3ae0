package soap

import (
	"encoding/xml"
	"reflect"
	"strings"
	"testing"
)

type node struct {
	XMLName  xml.Name
	Text     string `xml:",chardata"`
	Children []node `xml:",any"`
}

// FuzzUnmarshal holds Unmarshal to encoding/xml: the same tree, or both fail.
func FuzzUnmarshal(f *testing.F) {
	for _, text := range []string{
		"", "ñ&lt;a b=&quot;&apos;&quot;&gt;&amp;amp;\n\t", "&#xD;&#241;", "a\r\nb\r", "&nbsp;", "&", "&lt", "]]>", "]]&gt;",
		"\x00", "\xff", "\uFFFE", "\uFFFD", "<![CDATA[&lt;]]>", "<!-- <b> -->", "<b/>", "<b x='/'>",
	} {
		f.Add(`<p:a xmlns:p="urn:p"><b>`, text, "</b></p:a>")
		f.Add(`<a xmlns="urn:a"><b/>`, text, "</a>")
		f.Add("<a>", text, "")
	}
	f.Fuzz(func(t *testing.T, before, text, after string) {
		data := []byte(before + strings.Repeat("x", longText) + text + after)
		var got, want node
		gotErr, wantErr := Unmarshal(data, &got), xml.Unmarshal(data, &want)
		if (gotErr == nil) != (wantErr == nil) || wantErr == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q\ngot  %+v, %v\nwant %+v, %v", data, got, gotErr, want, wantErr)
		}
	})
}
