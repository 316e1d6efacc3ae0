package comprobante

import (
	"reflect"

	"github.com/unavez/unavez/internal/jsontree"
)

// Decode reads a body that is not a comprobante's into a pointer to a struct,
// by the same tags (see RequestType) and with the same faults.
func Decode(tree jsontree.Value, into any) Faults {
	var d decoder
	fields := reflect.ValueOf(into).Elem()
	if p := d.object(tree, fields, &member{members: compileMembers(fields.Type())}); p != nil {
		return Faults{{"", p.code, p.message}}
	}
	return d.faults
}
