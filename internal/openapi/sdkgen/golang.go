package sdkgen

import (
	"cmp"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/unavez/unavez/internal/openapi"
	"github.com/unavez/unavez/internal/wire"
)

func goFile(declarations []declaration) []byte {
	var s source
	s.line("// %s\n\npackage unavez\n\nimport (\n\"fmt\"\n\"time\"\n)\n\n// The codes of an [Error].\nconst (", notice)
	for _, cause := range openapi.Causes {
		if code := wire.Emitoo.Code(cause.Kind); code != "" {
			s.line("// %s\nCode%s = %q", cause.Text, goName(code), code)
		}
	}
	s.line(")\n")
	for _, d := range declarations {
		s.line("// %s: %s", d.name, cmp.Or(d.schema.Description, "see the server's /docs#"+d.name+"."))
		if d.schema.Properties != nil {
			goStruct(&s, d)
			continue
		}
		// Numbers are text too, so that money never passes through a float.
		s.line("type %s string\n", d.name)
		if d.schema.Enum != nil {
			s.line("// The values of %s.\nconst (", d.name)
			for _, value := range d.schema.Enum {
				s.line("%s%s %[1]s = %[3]q", d.name, goName(value.(string)), value)
			}
			s.line(")\n")
		}
	}
	for _, filter := range openapi.Filters() {
		s.line("// Filtro%s: %s", goName(filter.Name), filter.Description)
		s.line("func Filtro%s(value %s) Filtro { return Filtro{%q, fmt.Sprint(value)} }\n", goName(filter.Name), goType(filter.Schema), filter.Name)
	}
	return []byte(s.String())
}

func goStruct(s *source, d declaration) {
	s.line("type %s struct {", d.name)
	for _, member := range openapi.Members(d.schema) {
		kind, tag := goType(member.Schema), member.Name
		if !member.Required {
			tag += ",omitzero"
			// Some default to true, and an empty object is not an absent one.
			if kind == "bool" || strings.HasSuffix(refName(member.Schema), "Request") {
				kind = "*" + kind
			}
		}
		s.comment("// %s", member.Description)
		s.line("%s %s `json:%q`", goName(member.Name), kind, tag)
	}
	s.line("}\n")
}

func goType(s *jsonschema.Schema) string {
	switch {
	case s.Items != nil:
		return "[]" + goType(s.Items)
	case s.AnyOf != nil:
		return "*" + goType(s.AnyOf[0]) // the other choice is null
	case s.Format == "date-time":
		return "time.Time"
	}
	return cmp.Or(refName(s), map[string]string{"string": "string", "integer": "int64", "boolean": "bool", "object": "map[string]string"}[s.Type])
}

func goName(name string) string {
	var out string
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '.' }) {
		switch word {
		case "id", "iva", "ice", "irbpnr", "ruc", "json":
			out += strings.ToUpper(word)
		default:
			out += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return out
}
