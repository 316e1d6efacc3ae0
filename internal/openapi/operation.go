package openapi

import (
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/unavez/unavez/internal/wire"
)

const jsonMedia = "application/json"

// route is what is written by hand about an operation.
type route struct {
	section, id, method, path string
	summary, description      string
	parameters                []Parameter
	// bodies are the types that the request may have, and example is one of them.
	bodies       []reflect.Type
	example      any
	bodyOptional bool
	answers      []answer
	refusals     []*wire.Kind
}

// answer is a success.
type answer struct {
	status      int
	description string
	// example gives the JSON its type too. It is nil for a file, which has a mediaType, and for no body.
	example    any
	mediaType  string
	replayable bool
}

func (d *Document) operation(dialect *wire.Dialect, r route) *operation {
	op := &operation{
		ID: r.id, Summary: r.summary, Description: r.description, Parameters: r.parameters,
		Responses: d.refusals(dialect, r.refusals),
	}
	if r.bodies != nil {
		op.RequestBody = &requestBody{!r.bodyOptional, map[string]media{jsonMedia: {Schema: d.bodySchema(r), Example: r.example}}}
	}
	for _, a := range r.answers {
		success := response{Description: a.description}
		if r.section != sectionEvents {
			success.Headers = headers(a.replayable, false)
		}
		if a.example != nil {
			success.Content = map[string]media{jsonMedia: {Schema: d.Components.Schemas.add(reflect.TypeOf(a.example), false), Example: a.example}}
		} else if a.mediaType != "" {
			success.Content = map[string]media{a.mediaType: {}}
		}
		op.Responses[strconv.Itoa(a.status)] = success
	}
	return op
}

func (d *Document) bodySchema(r route) *jsonschema.Schema {
	var choices []*jsonschema.Schema
	for _, body := range r.bodies {
		// The body of an event is one that the server writes.
		choices = append(choices, d.Components.Schemas.add(body, r.section != sectionEvents))
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return &jsonschema.Schema{AnyOf: choices}
}

// refusals returns a response for each status among kinds, as a reference to a shared one.
func (d *Document) refusals(dialect *wire.Dialect, kinds []*wire.Kind) map[string]response {
	byStatus := map[int][]*wire.Kind{}
	for _, kind := range kinds {
		if dialect.Code(kind) != "" {
			byStatus[kind.Status] = append(byStatus[kind.Status], kind)
		}
	}
	responses := map[string]response{}
	for status, kinds := range byStatus {
		name, shared := d.refusal(dialect, status, kinds)
		d.Components.Responses[name] = shared
		responses[strconv.Itoa(status)] = response{Ref: "#/components/responses/" + name}
	}
	return responses
}

func (d *Document) refusal(dialect *wire.Dialect, status int, kinds []*wire.Kind) (name string, _ response) {
	var codes, causes []string
	var retriable bool
	examples := map[string]example{}
	for _, kind := range kinds {
		code := dialect.Code(kind)
		codes, causes = append(codes, code), append(causes, "`"+code+"`: "+causeOf(kind))
		examples[code] = example{kind.Title, dialect.Problem(sampleRefusal(kind))}
		retriable = retriable || kind == wire.StillOpen || kind == wire.RateLimited || kind == wire.Unavailable
	}
	schema := d.Components.Schemas.add(reflect.TypeFor[wire.Problem](), false)
	schema.Properties = jsonschema.NewProperties()
	schema.Properties.Set("code", enum("", codes...))
	stored := dialect.Policy.StoresAnswer && (status == http.StatusPaymentRequired || status == http.StatusUnprocessableEntity)
	return strings.Join(codes, "-"), response{
		Description: strings.Join(causes, "\n\n"), Headers: headers(stored, retriable),
		Content: map[string]media{"application/problem+json": {Schema: schema, Examples: examples}},
	}
}

func headers(replayable, retriable bool) map[string]Parameter {
	all := map[string]Parameter{"X-Request-Id": {Description: "Identifica la solicitud en el registro del servidor.", Schema: text()}}
	if replayable {
		all["Idempotent-Replayed"] = Parameter{Description: "Solo aparece en la respuesta a una solicitud repetida.", Schema: text()}
	}
	if retriable {
		all["Retry-After"] = Parameter{Description: "Segundos que debe esperar antes de repetir.", Schema: &jsonschema.Schema{Type: "integer"}}
	}
	return all
}
