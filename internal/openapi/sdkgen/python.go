package sdkgen

import "github.com/unavez/unavez/internal/openapi"

var python = notation{list: "list[%s]", literals: "Literal[%s]", separator: ", ", simple: map[string]string{
	"string": "str", "integer": "int", "number": "Decimal | int | float", "boolean": "bool", "null": "None", "object": "dict[str, str]",
}}

func pythonFile(declarations []declaration) []byte {
	var s source
	s.line("# %s\n%s\n\nfrom decimal import Decimal\nfrom typing import Literal, TypeAlias, TypedDict", notice, `"""The shapes of bodies and answers."""`)
	// Aliases refer to nothing, and the import sorter wants one blank line before the first.
	for _, d := range declarations {
		if d.schema.Properties == nil {
			s.line("\n%s: TypeAlias = %s", d.name, python.typeOf(d.schema))
			s.comment(`"""%s"""`, d.schema.Description)
		}
	}
	for _, d := range append(declarations, filters()) {
		// Python 3.10 has no NotRequired, so optional members go in a subclass.
		switch required := len(d.schema.Required); {
		case d.schema.Properties == nil:
		case required == d.schema.Properties.Len():
			pythonClass(&s, d, d.name+"(TypedDict)", true)
		case required == 0:
			pythonClass(&s, d, d.name+"(TypedDict, total=False)", false)
		default:
			pythonClass(&s, d, "_"+d.name+"(TypedDict)", true)
			pythonClass(&s, d, d.name+"(_"+d.name+", total=False)", false)
		}
	}
	return []byte(s.String())
}

func pythonClass(s *source, d declaration, heading string, required bool) {
	s.line("\n\nclass %s:", heading)
	for _, member := range openapi.Members(d.schema) {
		if member.Required == required {
			s.line("    %s: %s", member.Name, python.memberType(d, member))
			s.comment(`    """%s"""`, member.Description)
		}
	}
}
