package comprobante

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/shopspring/decimal"

	"github.com/unavez/unavez/internal/jsontree"
)

// maxItems bounds the elements of all a body's lists together, and so the work
// that it can cause. No comprobante within the SRI's size has more.
const maxItems = 6000

// member is a field of a request struct with its tags read (see RequestType).
type member struct {
	name     string
	index    []int
	required bool

	maxLength, digits, maxItems int
	enum                        []string
	format                      func(string) (string, *problem)
	decimals                    int
	positive                    bool
	maximum                     decimal.Decimal

	// members describes the struct that the field is, points to or lists.
	members []member
}

var bodyMembers = func() map[Tipo]*member {
	all := map[Tipo]*member{}
	for _, tipo := range Tipos {
		all[tipo] = &member{members: compileMembers(RequestType(tipo))}
	}
	return all
}()

func compileMembers(t reflect.Type) []member {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var members []member
	for _, field := range reflect.VisibleFields(t) {
		tag := field.Tag
		if tag.Get("json") == "" {
			continue
		}
		number := func(key string, otherwise int) int {
			if n, err := strconv.Atoi(tag.Get(key)); err == nil {
				return n
			}
			return otherwise
		}
		members = append(members, member{
			name: tag.Get("json"), index: field.Index, required: tag.Get("required") == "true",
			maxLength: number("maxLength", maxText), digits: number("digits", 0), maxItems: number("maxItems", maxItems),
			enum:     strings.FieldsFunc(tag.Get("enum"), func(r rune) bool { return r == ',' }),
			format:   formats[tag.Get("format")],
			decimals: number("decimals", 2), positive: tag.Get("positive") == "true",
			maximum: decimal.New(int64(number("maximum", 0)), 0),
			members: compileMembers(field.Type),
		})
	}
	return members
}

// problem is a fault that does not know its field yet.
type problem struct{ code, message string }

func problemf(code, format string, args ...any) *problem {
	return &problem{code, fmt.Sprintf(format, args...)}
}

// decoder fills a request struct from a JSON tree. It leaves a field that is at
// fault empty and goes on, so that the client learns of every fault at once.
type decoder struct {
	path   []step
	items  int
	faults Faults
}

// step is a member's name or, if it has none, a position in a list.
type step struct {
	name  string
	index int
}

func (d *decoder) report(last step, p *problem) {
	if p == nil {
		return
	}
	var campo strings.Builder
	for _, s := range append(d.path, last) {
		if s.name == "" {
			campo.WriteString("[" + strconv.Itoa(s.index) + "]")
		} else {
			campo.WriteString("." + s.name)
		}
	}
	d.faults.add(strings.TrimPrefix(campo.String(), "."), p.code, "%s", p.message)
}

func (d *decoder) decode(at step, from jsontree.Value, into reflect.Value, m *member) {
	d.path = append(d.path, at)
	p := d.value(from, into, m)
	d.path = d.path[:len(d.path)-1]
	d.report(at, p)
}

func (d *decoder) value(from jsontree.Value, into reflect.Value, m *member) (p *problem) {
	switch field := into.Addr().Interface().(type) {
	case *string:
		*field, p = m.text(from)
	case *Number:
		*field, p = m.number(from)
	case *Tarifa:
		*field, p = readTarifa(from)
	case *Date:
		*field, p = readDate(from)
	case *bool:
		*field, p = readBool(from)
	case *Pairs:
		*field, p = d.pairs(from, m)
	default:
		switch into.Kind() {
		case reflect.Pointer:
			into.Set(reflect.New(into.Type().Elem()))
			return d.value(from, into.Elem(), m)
		case reflect.Slice:
			return d.list(from, into, m)
		default:
			return d.object(from, into, m)
		}
	}
	return p
}

func (d *decoder) list(from jsontree.Value, into reflect.Value, m *member) *problem {
	switch {
	case from.Kind != jsontree.Array:
		return problemf(codeType, "Debe ser una lista: […].")
	case len(from.Items) == 0 && m.required:
		return problemf(codeRequired, "Debe tener al menos un elemento.")
	case len(from.Items) > m.maxItems:
		return problemf(codeTooMany, "Tiene %d elementos; el máximo es %d.", len(from.Items), m.maxItems)
	case d.items+len(from.Items) > maxItems:
		return problemf(codeTooBig, "Las listas del cuerpo suman más de %d elementos, que no caben en un comprobante. Repártalo en varios.", maxItems)
	}
	d.items += len(from.Items)
	into.Set(reflect.MakeSlice(into.Type(), len(from.Items), len(from.Items)))
	for i := 0; i < len(from.Items) && !d.faults.full(); i++ {
		d.decode(step{index: i}, from.Items[i], into.Index(i), m)
	}
	return nil
}

func (d *decoder) object(from jsontree.Value, into reflect.Value, m *member) *problem {
	if from.Kind != jsontree.Object {
		return problemf(codeType, "Debe ser un objeto: {…}.")
	}
	var given uint64
	for _, item := range from.Items {
		if d.faults.full() {
			return nil
		}
		i := m.find(item.Name)
		switch {
		case i < 0 && item.Kind != jsontree.Null:
			name := shownName(item.Name)
			d.report(step{name: name}, m.unknown(name))
		case i >= 0 && !isAbsent(item):
			given |= 1 << i
			d.decode(step{name: item.Name}, item, into.FieldByIndex(m.members[i].index), &m.members[i])
		}
	}
	for i := range m.members {
		if m.members[i].required && given&(1<<i) == 0 {
			d.report(step{name: m.members[i].name}, problemf(codeRequired, "Es obligatorio y no puede estar vacío."))
		}
	}
	return nil
}

func (m *member) find(name string) int {
	for i := range m.members {
		if m.members[i].name == name {
			return i
		}
	}
	return -1
}

// isAbsent takes blank text for null, since forms and spreadsheets have no other.
func isAbsent(v jsontree.Value) bool {
	return v.Kind == jsontree.Null || v.Kind == jsontree.String && CleanText(v.Text) == ""
}

// shownName is a client's member name, short enough to quote and to compare.
func shownName(name string) string { return cmp.Or(fmt.Sprintf("%.60s", name), `""`) }

// unknown suggests the member that was probably meant.
func (m *member) unknown(name string) *problem {
	squash := func(text string) string { return strings.ReplaceAll(keyword(text), "_", "") }
	typed := squash(name)
	nearest, least := "", len(typed)/2+1
	names := make([]string, len(m.members))
	for i := range m.members {
		names[i] = m.members[i].name
		known := squash(names[i])
		distance := levenshtein.ComputeDistance(typed, known)
		if len(typed) >= 3 && (strings.Contains(known, typed) || strings.Contains(typed, known)) {
			distance = min(distance, len(typed)/2)
		}
		if distance < least {
			nearest, least = names[i], distance
		}
	}
	if nearest == "" {
		return problemf(codeUnknown, "Este campo no existe. Aquí se admiten: %s.", strings.Join(names, ", "))
	}
	return problemf(codeUnknown, "Este campo no existe. ¿Quiso decir %q?", nearest)
}

// Pairs is a JSON object of free names and texts, in the order sent.
type Pairs []CampoAdicional

func (d *decoder) pairs(from jsontree.Value, m *member) (Pairs, *problem) {
	if from.Kind != jsontree.Object {
		return nil, problemf(codeType, `Debe ser un objeto de nombres y textos, como {"Pedido": "481"}.`)
	}
	var pairs Pairs
	for _, item := range from.Items {
		if isAbsent(item) {
			continue
		}
		if len(pairs) == m.maxItems {
			return nil, problemf(codeTooMany, "Tiene más de %d campos, que es el máximo del SRI.", m.maxItems)
		}
		if item.Kind == jsontree.Bool {
			item.Kind = jsontree.String
		}
		name := CleanText(item.Name)
		text, p := m.text(item)
		if name == "" || textLength(name) > maxText {
			p = problemf(codeFormat, "El nombre debe tener de 1 a %d caracteres.", maxText)
		}
		if p != nil {
			d.report(step{name: shownName(item.Name)}, p)
		}
		pairs = append(pairs, CampoAdicional{name, text})
	}
	return pairs, nil
}
