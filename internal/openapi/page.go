package openapi

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"github.com/unavez/unavez/internal/wire"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// entry is an operation as the page shows it: once, with its address in each dialect.
type entry struct {
	Anchor, Method string
	Paths          []string
	Operation      *operation
	// Only names the dialect that alone has a parameter or a status.
	Only     map[string]string
	Refusals []string
}

type section struct {
	Title   string
	Entries []entry
}

// HTML is the description as /docs serves it: one page, with no script and no outside asset.
func (d *Document) HTML() ([]byte, error) {
	page, err := template.New("").Funcs(template.FuncMap{
		"prose": prose, "typeOf": typeOf, "limits": limits, "members": shownMembers, "pretty": pretty,
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{
		"Document": d, "Style": template.CSS(pageStyle), "Sections": d.sections(), "Paragraphs": strings.Split(introduction, "\n\n"),
		"Rules": rules, "SharedRules": sharedRules, "Causes": Causes, "Dialects": wire.Dialects,
		"Problem": wire.Emitoo.Problem(sampleRefusal(wire.Validation)),
	})
	return out.Bytes(), err
}

func (d *Document) sections() []section {
	byTitle := map[string][]entry{}
	find := func(r route) *operation { return d.Paths[r.path][strings.ToLower(r.method)] }
	golem := routes(wire.Golem)
	for i, r := range routes(wire.Emitoo) {
		e := newEntry(r, find(r), r.path, golem[i].path)
		e.include(wire.Golem, find(golem[i]))
		byTitle[r.section] = append(byTitle[r.section], e)
	}
	for _, r := range healthRoutes() {
		byTitle[r.section] = append(byTitle[r.section], newEntry(r, find(r), r.path))
	}
	for _, r := range notifications() {
		byTitle[r.section] = append(byTitle[r.section], newEntry(r, d.Webhooks[r.path]["post"], "la dirección de su webhook"))
	}
	var sections []section
	for _, title := range []string{sectionIssue, sectionValidate, sectionFollow, sectionNotify, sectionEvents, sectionServer} {
		sections = append(sections, section{title, byTitle[title]})
	}
	return sections
}

func newEntry(r route, op *operation, paths ...string) entry {
	shown := *op
	shown.Parameters, shown.Responses = slices.Clone(op.Parameters), maps.Clone(op.Responses)
	e := entry{Anchor: "op-" + r.id, Method: r.method, Paths: paths, Operation: &shown, Only: map[string]string{}}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if op.Responses[status].Ref != "" {
			e.Refusals = append(e.Refusals, status)
			delete(shown.Responses, status)
		}
	}
	return e
}

// include adds what another dialect's operation has besides.
func (e *entry) include(dialect *wire.Dialect, other *operation) {
	for _, parameter := range other.Parameters[len(e.Operation.Parameters):] {
		e.Operation.Parameters, e.Only[parameter.Name] = append(e.Operation.Parameters, parameter), dialect.Name
	}
	for status, response := range other.Responses {
		if _, shown := e.Operation.Responses[status]; !shown && response.Ref == "" {
			e.Operation.Responses[status], e.Only[status] = response, dialect.Name
		}
	}
}

var codeSpan = regexp.MustCompile("`([^`]*)`")

// prose renders the one piece of Markdown that descriptions use.
func prose(text string) template.HTML {
	return template.HTML(codeSpan.ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}

var typeWords = map[string]string{
	"string": "texto", "integer": "entero", "number": "número", "boolean": "booleano", "null": "null",
	"object": "objeto de textos", "date": "fecha", "date-time": "fecha y hora",
}

// typeOf names a schema's type in Spanish, with links to named schemas.
func typeOf(s *jsonschema.Schema) template.HTML {
	var parts []string
	switch name := strings.TrimPrefix(s.Ref, SchemaPrefix); {
	case name != "":
		return template.HTML(fmt.Sprintf(`<a href="#%s">%[1]s</a>`, template.HTMLEscapeString(name)))
	case s.Items != nil:
		return "lista de " + typeOf(s.Items)
	case s.Enum != nil:
		for _, value := range s.Enum {
			parts = append(parts, fmt.Sprintf("`%s`", value))
		}
		return prose(strings.Join(parts, " · "))
	case s.AnyOf != nil:
		for _, choice := range s.AnyOf {
			parts = append(parts, string(typeOf(choice)))
		}
		return template.HTML(strings.Join(parts, " o "))
	}
	return prose(typeWords[cmp.Or(s.Format, s.Type)])
}

// shownMembers marks as required only what a client must send.
func shownMembers(object *jsonschema.Schema) []Parameter {
	members := Members(object)
	for i := range members {
		members[i].Required = members[i].Required && IsRequest(object)
	}
	return members
}

func limits(s *jsonschema.Schema) string {
	var parts []string
	if s.MaxLength != nil {
		parts = append(parts, fmt.Sprintf("hasta %d caracteres", *s.MaxLength))
	}
	if most := cmp.Or(s.MaxItems, s.MaxProperties); most != nil {
		parts = append(parts, fmt.Sprintf("hasta %d elementos", *most))
	}
	if s.ExclusiveMinimum != "" {
		parts = append(parts, "mayor que "+string(s.ExclusiveMinimum))
	}
	if s.Maximum != "" {
		parts = append(parts, "hasta "+string(s.Maximum))
	}
	if s.Default != nil {
		parts = append(parts, fmt.Sprint("por omisión ", s.Default))
	}
	return strings.Join(parts, ", ")
}

func pretty(value any) (string, error) {
	text, err := json.Marshal(value, jsontext.WithIndent("  "))
	return string(text), err
}
