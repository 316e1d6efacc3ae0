package openapi

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// SchemaPrefix leads the reference to a named schema.
const SchemaPrefix = "#/components/schemas/"

// schemas are the named schemas.
type schemas map[string]*jsonschema.Schema

// scalars are the types whose JSON is not what reflection would say.
var scalars = map[reflect.Type]struct {
	name   string
	schema *jsonschema.Schema
}{
	reflect.TypeFor[comprobante.Number](): {"Cifra", &jsonschema.Schema{
		Description: "Un decimal exacto, con punto y sin separador de miles, como número JSON o como texto.",
		AnyOf:       []*jsonschema.Schema{{Type: "number", Minimum: "0"}, text()},
	}},
	reflect.TypeFor[comprobante.Tarifa](): {"Tarifa", &jsonschema.Schema{
		Description: "El porcentaje de IVA, como 15 o 0, o bien exento o no_objeto.",
		AnyOf:       []*jsonschema.Schema{{Type: "number", Minimum: "0"}, text()},
	}},
	reflect.TypeFor[comprobante.Amount](): {"Importe", &jsonschema.Schema{
		Description: "Dólares con dos decimales, siempre como texto: 86.25.", Type: "string", Pattern: `^[0-9]+\.[0-9]{2}$`,
	}},
	reflect.TypeFor[comprobante.Tipo]():     {"Tipo", enum("La clase de comprobante.", comprobante.Tipos...)},
	reflect.TypeFor[comprobante.Ambiente](): {"Ambiente", enum("Solo produccion tiene validez tributaria.", comprobante.Pruebas, comprobante.Produccion)},
	reflect.TypeFor[store.Estado]():         {"Estado", enum("El avance de un comprobante ante el SRI.", store.Estados...)},
	reflect.TypeFor[store.EventType]():      {"TipoEvento", enum("Lo que anuncia una notificación.", store.EventTypes...)},
	reflect.TypeFor[store.DeliveryState]():  {"EstadoEntrega", enum("El avance de una entrega.", store.DeliveryStates...)},
}

// generic names the instances of generic types, whose Go names hold import paths.
var generic = map[reflect.Type]string{
	reflect.TypeFor[wire.Notificacion[wire.Comprobante]]():          "NotificacionComprobante",
	reflect.TypeFor[wire.Notificacion[wire.CertificadoPorVencer]](): "NotificacionCertificado",
}

func newSchemas() schemas {
	s := schemas{}
	for _, scalar := range scalars {
		s[scalar.name] = scalar.schema
	}
	return s
}

func text() *jsonschema.Schema { return &jsonschema.Schema{Type: "string"} }

func date() *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Format: "date"} }

func ref(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: SchemaPrefix + name} }

func enum[T ~string](description string, values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string", Description: description}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func special(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[comprobante.Date]():
		return date()
	case reflect.TypeFor[comprobante.Pairs]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: text()}
	}
	if scalar, ok := scalars[t]; ok {
		return ref(scalar.name)
	}
	return nil
}

// add describes a struct and those in it, and returns a reference to it. A
// request admits no unknown member; an answer may gain members in a later version.
func (s schemas) add(root reflect.Type, request bool) *jsonschema.Schema {
	types := map[string]reflect.Type{}
	name := func(t reflect.Type) string {
		name := cmp.Or(generic[t], t.Name())
		types[name] = t
		return name
	}
	if s[name(root)] != nil {
		return ref(name(root))
	}
	reflector := jsonschema.Reflector{Mapper: special, Namer: name, AllowAdditionalProperties: !request}
	for name, schema := range reflector.ReflectFromType(root).Definitions {
		s[name], schema.Required = schema, nil
		for _, field := range reflect.VisibleFields(types[name]) {
			describeField(schema, field, request)
		}
	}
	return ref(name(root))
}

// describeField applies the tags that the reflector does not know.
func describeField(object *jsonschema.Schema, field reflect.StructField, request bool) {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	member, ok := object.Properties.Get(name)
	if !ok {
		return
	}
	element := cmp.Or(member.Items, member)
	element.Ref = strings.Replace(element.Ref, "#/$defs/", SchemaPrefix, 1)
	if values := field.Tag.Get("enum"); values != "" {
		element.Enum = enum("", strings.Split(values, ",")...).Enum
	}
	required := !strings.Contains(options, "omit")
	if request {
		required = field.Tag.Get("required") == "true"
		limit(member, field.Tag, required)
	} else if field.Type.Kind() == reflect.Pointer {
		member = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{member, {Type: "null"}}}
		object.Properties.Set(name, member)
	}
	if required {
		object.Required = append(object.Required, name)
	}
	member.Description = field.Tag.Get("doc")
}

// limit states the rules of a request's member (see comprobante.RequestType).
func limit(member *jsonschema.Schema, tag reflect.StructTag, required bool) {
	count := func(text string) *uint64 {
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return &n
		}
		return nil
	}
	switch {
	case member.Type == "array":
		member.MaxItems = count(tag.Get("maxItems"))
		if required {
			member.MinItems = count("1")
		}
	case member.Type == "object":
		member.MaxProperties = count(tag.Get("maxItems"))
	case member.Enum != nil:
	case tag.Get("digits") != "":
		member.Pattern = "^[0-9]{1," + tag.Get("digits") + "}$"
	case member.Type == "string" && member.Format == "" && tag.Get("format") == "":
		member.MaxLength = count(cmp.Or(tag.Get("maxLength"), "300"))
	default:
		member.MaxLength, member.Maximum = count(tag.Get("maxLength")), json.Number(tag.Get("maximum"))
		if tag.Get("positive") == "true" {
			member.ExclusiveMinimum = "0"
		}
	}
}

// narrowEvents gives each notification only its own types, so that clients can tell them apart by it.
func (s schemas) narrowEvents() {
	for _, name := range generic {
		member := s[name].Properties.Value("type")
		*member = *enum(member.Description, slices.DeleteFunc(slices.Clone(store.EventTypes), func(event store.EventType) bool {
			return (event == store.EventPorVencer) != (name == "NotificacionCertificado")
		})...)
	}
}

// IsRequest tells an object that clients write, in which an optional member may also be null.
func IsRequest(object *jsonschema.Schema) bool {
	return object.AdditionalProperties == jsonschema.FalseSchema
}

// Members lists an object's members in the order of their struct.
func Members(object *jsonschema.Schema) []Parameter {
	var members []Parameter
	for name, schema := range object.Properties.FromOldest() {
		members = append(members, Parameter{Name: name, Required: slices.Contains(object.Required, name), Description: schema.Description, Schema: schema})
	}
	return members
}
