// Package openapi describes the API, in OpenAPI 3.1 and as a page for people.
// Its schemas come from the types that the server reads and writes, and the
// SDKs' types come from it in turn.
package openapi

//go:generate go run ./gen ../../sdk

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/invopop/jsonschema"

	"github.com/unavez/unavez/internal/wire"
)

// Document is an OpenAPI description, with the part of the format that this API needs.
type Document struct {
	OpenAPI    string                `json:"openapi"`
	Info       info                  `json:"info"`
	Servers    []server              `json:"servers"`
	Security   []map[string][]string `json:"security"`
	Tags       []tag                 `json:"tags"`
	Paths      map[string]pathItem   `json:"paths"`
	Webhooks   map[string]pathItem   `json:"webhooks"`
	Components components            `json:"components"`
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

type server struct {
	URL string `json:"url"`
}

type tag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type components struct {
	Schemas         schemas                      `json:"schemas"`
	Responses       map[string]response          `json:"responses"`
	SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
}

// pathItem holds a path's operations by method, in lower case.
type pathItem map[string]*operation

type operation struct {
	ID          string                `json:"operationId"`
	Tags        []string              `json:"tags,omitzero"`
	Summary     string                `json:"summary"`
	Description string                `json:"description,omitzero"`
	Security    []map[string][]string `json:"security,omitzero"`
	Parameters  []Parameter           `json:"parameters,omitzero"`
	RequestBody *requestBody          `json:"requestBody,omitzero"`
	Responses   map[string]response   `json:"responses"`
}

// Parameter is a named value: of a path, a query, the headers or, with no place, an object.
type Parameter struct {
	Name        string             `json:"name,omitzero"`
	In          string             `json:"in,omitzero"`
	Required    bool               `json:"required,omitzero"`
	Description string             `json:"description"`
	Schema      *jsonschema.Schema `json:"schema"`
	Example     string             `json:"example,omitzero"`
}

type requestBody struct {
	Required bool             `json:"required"`
	Content  map[string]media `json:"content"`
}

type response struct {
	Ref         string               `json:"$ref,omitzero"`
	Description string               `json:"description,omitzero"`
	Headers     map[string]Parameter `json:"headers,omitzero"`
	Content     map[string]media     `json:"content,omitzero"`
}

type media struct {
	Schema   *jsonschema.Schema `json:"schema,omitzero"`
	Example  any                `json:"example,omitzero"`
	Examples map[string]example `json:"examples,omitzero"`
}

type example struct {
	Summary string `json:"summary"`
	Value   any    `json:"value"`
}

// New describes the API.
func New() *Document {
	d := &Document{
		OpenAPI: "3.1.0", Info: info{"unavez", "1", introduction}, Servers: []server{{"/"}},
		Security: []map[string][]string{{"apiKey": {}}, {"bearer": {}}},
		Paths:    map[string]pathItem{}, Webhooks: map[string]pathItem{},
		Components: components{Schemas: newSchemas(), Responses: map[string]response{}, SecuritySchemes: map[string]map[string]string{
			"apiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
			"bearer": {"type": "http", "scheme": "bearer"},
		}},
	}
	for _, dialect := range wire.Dialects {
		d.Tags = append(d.Tags, tag{dialect.Name, dialectRules(dialect)})
		for _, r := range routes(dialect) {
			op := d.operation(dialect, r)
			op.ID, op.Tags = strings.ToLower(dialect.Name)+r.id, []string{dialect.Name}
			d.add(r, op)
		}
		d.refusals(dialect, []*wire.Kind{wire.MethodNotAllowed}) // no operation gives it, yet clients can meet it
	}
	for _, r := range healthRoutes() {
		op := d.operation(wire.Emitoo, r)
		op.Security = []map[string][]string{}
		d.add(r, op)
	}
	for _, r := range notifications() {
		op := d.operation(wire.Emitoo, r)
		op.Security = []map[string][]string{}
		d.Webhooks[r.path] = pathItem{"post": op}
	}
	d.Components.Schemas.narrowEvents()
	return d
}

func (d *Document) add(r route, op *operation) {
	if d.Paths[r.path] == nil {
		d.Paths[r.path] = pathItem{}
	}
	d.Paths[r.path][strings.ToLower(r.method)] = op
}

// JSON is the description as /openapi.json serves it.
func (d *Document) JSON() ([]byte, error) { return json.Marshal(d, json.Deterministic(true)) }
