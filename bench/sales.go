package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
)

var (
	goods    = []string{"Arroz 2 kg", "Café de Loja, molido", "Cuaderno universitario", "Servicio técnico", "Aceite & vinagre", "Licencia anual", "Camiseta de algodón"}
	surnames = []string{"Andrade", "Muñoz", "Pérez", "Quishpe", "Zambrano", "Cedeño", "Ordóñez", "Villacís"}
)

// buyers is how many different buyers the sales are spread over.
const buyers = 50_000

// sale is the nth sale of a run, always the same.
type sale int

func (s sale) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(s), 2027)) }

// key is as random as a UUID, which is the worst case for the index.
func (s sale) key() string {
	random := s.random()
	return fmt.Sprintf("%016x-%016x", random.Uint64(), random.Uint64())
}

func (s sale) referencia() string { return fmt.Sprintf("PED-2027-%07d", int(s)) }

func (s sale) buyer() (ruc, name string) {
	n := s.random().IntN(buyers)
	return fmt.Sprintf("1790%06d001", n), fmt.Sprintf("Comercial %s %d S.A.", surnames[n%len(surnames)], n)
}

func (s sale) body(lines int) []byte {
	random := s.random()
	ruc, name := s.buyer()
	body := fmt.Appendf(make([]byte, 0, 200+140*lines),
		`{"referencia":"%s","tipo_identificacion":"04","identificacion":"%s","razon_social":"%s","detalles":[`,
		s.referencia(), ruc, name)
	for range lines {
		body = fmt.Appendf(body, `{"codigo_principal":"P%d","descripcion":"%s","cantidad":%d,"precio_unitario":%d.%02d,"tarifa_iva":%d},`,
			random.IntN(9999), goods[random.IntN(len(goods))], 1+random.IntN(9), 1+random.IntN(80), random.IntN(100), 15*min(1, random.IntN(4)))
	}
	return append(body[:len(body)-1], "]}"...)
}

// traffic describes the facturas of a load.
type traffic struct {
	lines int
	golem bool
	// orderKeys uses the order's id as its idempotency key.
	orderKeys bool
}

// post writes a sale's request, for the company whose turn it is.
func (r *rig) post(out *bytes.Buffer, t traffic, s sale) {
	path := "/api/v1/facturas"
	if t.golem {
		path = "/v1/comprobantes/facturas"
	}
	key := s.key()
	if t.orderKeys {
		key = s.referencia()
	}
	writePost(out, path, r.secrets[int(s)%len(r.secrets)], key, s.body(t.lines))
}

// sell posts new sales: count of them, or as many as fit in the span.
func (r *rig) sell(name string, t traffic, count int) result {
	first, want := r.sold, 202
	if t.golem {
		want = 201
	}
	measured := r.drive(load{name: name, connections: connections, count: count, want: want, request: func(out *bytes.Buffer, n int) {
		r.post(out, t, sale(first+n))
	}})
	// A connection that ran out of time took a number and did not use it.
	r.sold += len(measured.timings) + connections*(1-min(count, 1))
	return measured
}
