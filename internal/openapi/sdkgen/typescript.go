package sdkgen

import "github.com/unavez/unavez/internal/openapi"

var typescript = notation{list: "%s[]", literals: "%s", separator: " | ", simple: map[string]string{
	"string": "string", "integer": "number", "number": "number | bigint", "boolean": "boolean", "null": "null", "object": "Record<string, string>",
}}

func typescriptFile(declarations []declaration) []byte {
	var s source
	s.line("// %s", notice)
	for _, d := range append(declarations, filters()) {
		s.line("")
		s.comment("/** %s */", d.schema.Description)
		if d.schema.Properties == nil {
			s.line("export type %s = %s;", d.name, typescript.typeOf(d.schema))
			continue
		}
		s.line("export interface %s {", d.name)
		for _, member := range openapi.Members(d.schema) {
			if !member.Required {
				member.Name += "?"
			}
			s.comment("  /** %s */", member.Description)
			s.line("  %s: %s;", member.Name, typescript.memberType(d, member))
		}
		s.line("}")
	}
	return []byte(s.String())
}
