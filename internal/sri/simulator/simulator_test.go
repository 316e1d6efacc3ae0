package simulator

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

func TestLifeOfADocument(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{Processing: time.Second}), build(t, "factura", 7)
	expect(t, r.query(s)+r.consult(s), "RECHAZADA")
	expect(t, r.submit(s), "RECIBIDA")
	expect(t, r.query(s), "EN PROCESO")
	expect(t, r.submit(s), "70")
	expect(t, r.Annul(s.clave), false)
	r.advance(time.Second)
	expect(t, r.query(s)+r.consult(s), "AUTORIZADOAUTORIZADO")
	expect(t, r.submit(build(t, "factura", 7, "V-7", "other")), "43")
	expect(t, r.Authorize(s.clave), false)
	expect(t, r.Annul(s.clave), true)
	expect(t, r.query(s)+r.consult(s)+r.submit(s), "AUTORIZADOANULADO43")
	want := []Document{{s.clave, ruc, "01", "001-001-000000007", StateAnnulled, 4, 2, map[string]string{"Venta": "V-7"}}}
	if got := r.Documents(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	expect(t, [3]int{r.Calls(Reception), r.Calls(Authorization), r.Calls(Status)}, [3]int{4, 4, 3})
	expect(t, r.query(sample{clave: "<123>"}), "query")
}

func TestNumbersAreRemembered(t *testing.T) {
	t.Parallel()
	r := newRig(t, Faults{})
	first, rival, taken := build(t, "factura", 1), build(t, "factura", 1, "87654321", "11111111"), build(t, "factura", 2)
	r.TakeNumber(ruc, "01", "001-001-000000002")
	expect(t, r.submit(first)+r.submit(rival)+r.submit(taken)+r.submit(first), "RECIBIDA454543")
	expect(t, r.query(rival), "")
	expect(t, r.Authorize(rival.clave), false)
	expect(t, r.Documents()[1].State, StateReturned)
	expect(t, slices.Equal(r.Submissions(), []string{first.clave, rival.clave, taken.clave, first.clave}), true)
}

func TestConcurrentSubmissionsStoreOne(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{}), build(t, "factura", 1)
	answers := make([]string, 20)
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() {
			answers[i] = r.submit(s)
			expect(t, r.query(s)+r.Documents()[0].State, "AUTORIZADOAUTORIZADO")
		})
	}
	wg.Wait()
	slices.Sort(answers)
	expect(t, strings.Join(answers, ""), strings.Repeat("43", 19)+"RECIBIDA")
}

func TestScriptedSubmissions(t *testing.T) {
	t.Parallel()
	s := build(t, "factura", 1)
	for text, want := range map[string]string{
		"normal": "RECIBIDA/AUTORIZADO", "delay:1ms": "RECIBIDA/AUTORIZADO", "stale_refusal": "RECIBIDA/AUTORIZADO",
		"reset": "network/", "drop": "network/AUTORIZADO", "redirect": "redirect/", "stored:redirect": "redirect/AUTORIZADO",
		"fault": "fault/", "html": "malformed/", "empty": "malformed/", "busy": "70/AUTORIZADO",
		"internal": "50/", "stored:internal": "50/AUTORIZADO", "return:65": "65/", "reject:56": "RECIBIDA/56",
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			var step Behaviour
			if err := step.UnmarshalText([]byte(text)); err != nil {
				t.Fatal(err)
			}
			r := newRig(t, Faults{})
			r.Script(Reception, step)
			expect(t, r.submit(s)+"/"+r.query(s), want)
			r.submit(s)
			expect(t, r.consult(s), "AUTORIZADO")
		})
	}
}

func TestScriptedQueries(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{}), build(t, "factura", 1)
	r.Script(Reception, Reject("39"))
	r.Script(Authorization, FalseZero, InProcess, StaleRefusal, Fault)
	r.Script(Status, FalseZero)
	expect(t, r.submit(s)+r.submit(s), "RECIBIDARECIBIDA")
	for _, want := range []string{"", "EN PROCESO", "39", "fault", "39,AUTORIZADO"} {
		expect(t, r.query(s), want)
	}
	expect(t, r.consult(s)+r.consult(s), "RECHAZADAAUTORIZADO")
}

func TestStaleRefusalAfterAResend(t *testing.T) {
	t.Parallel()
	r := newRig(t, Faults{StaleRefusal: 1, StaleFor: time.Minute})
	wrong, right := build(t, "factura", 1, "27.42", "30.00"), build(t, "factura", 1)
	expect(t, r.submit(wrong)+r.submit(right), "RECIBIDARECIBIDA")
	expect(t, r.query(right)+r.submit(right), "5270")
	r.advance(time.Minute)
	list, err := r.client.Authorizations(t.Context(), right.clave)
	if err != nil || len(list) != 2 || !bytes.Equal(list[0].Comprobante, wrong.signed) || !bytes.Equal(list[1].Comprobante, right.signed) {
		t.Errorf("%d entries, %v", len(list), err)
	}
}

func TestLateAuthorisation(t *testing.T) {
	t.Parallel()
	r := newRig(t, Faults{})
	refused, returned, production := build(t, "factura", 1), build(t, "factura", 2), build(t, "factura", 3, "ambiente 1", "ambiente 2")
	r.Script(Reception, Reject("39"), Return("35"))
	expect(t, r.submit(refused)+r.submit(returned)+r.submit(production), "RECIBIDA3535")
	expect(t, r.Authorize(refused.clave) && r.Authorize(returned.clave) && !r.Authorize(production.clave), true)
	expect(t, r.query(refused)+"/"+r.query(returned), "39,AUTORIZADO/AUTORIZADO")
}

func TestOldRefusalsAreForgotten(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{Reject: 1, Trust: true}), build(t, "factura", 1)
	for range keptVerdicts + 3 {
		r.submit(s)
	}
	expect(t, strings.Count(r.query(s), "39"), keptVerdicts)
}

func TestOutages(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{}), build(t, "factura", 1)
	r.SetDown(true)
	expect(t, r.submit(s)+r.query(s), "networknetwork")
	r.SetDown(false)
	r.SetStalled(true)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := r.client.Status(ctx, s.clave)
	expect(t, kindOf(err), "timeout")

	answer := make(chan string)
	go func() { answer <- r.submit(s) }()
	for r.Calls(Reception) < 2 {
		time.Sleep(time.Millisecond)
	}
	expect(t, len(r.Documents()), 0)
	r.SetStalled(false)
	expect(t, <-answer, "RECIBIDA")
}

func TestSlowCallTakesEffectAfterItsClientLeaves(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{Latency: time.Hour}), build(t, "factura", 1)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = r.client.Submit(ctx, s.signed) }()
	for r.Calls(Reception) == 0 {
		time.Sleep(time.Millisecond)
	}
	expect(t, len(r.Documents()), 0)
	cancel()
	for len(r.Documents()) == 0 {
		time.Sleep(time.Millisecond)
	}
	expect(t, r.Documents()[0].State, StateAuthorized)
}

func TestCertainFaults(t *testing.T) {
	t.Parallel()
	s := build(t, "factura", 1)
	for want, faults := range map[string]Faults{
		"network/network": {Reset: 1}, "redirect/redirect": {Redirect: 1}, "fault/fault": {Fault: 1}, "malformed/malformed": {HTML: 1},
		"RECIBIDA/": {FalseZero: 1}, "70/AUTORIZADO": {Busy: 1}, "35/": {Return: 1}, "RECIBIDA/39": {Reject: 1},
		"RECIBIDA/57": {Reject: 1, RejectCode: "57"}, "RECIBIDA/AUTORIZADO": {Delay: 1, DelayMax: time.Millisecond},
	} {
		r := newRig(t, faults)
		expect(t, r.submit(s)+"/"+r.query(s), want)
	}
}

// Otherwise a retry would be told that an authorised document was returned.
func TestRandomReturnSparesStoredDocuments(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{Drop: 1}), build(t, "factura", 1)
	expect(t, r.submit(s), "network")
	r.SetFaults(Faults{Return: 1})
	expect(t, r.submit(s), "43")
}

func TestSeedRepeatsTheFaults(t *testing.T) {
	t.Parallel()
	var samples []sample
	for i := range 40 {
		samples = append(samples, build(t, "factura", i+1))
	}
	run := func(seed uint64) string {
		r := newRig(t, Faults{Seed: seed, Trust: true, Internal: 0.5})
		var history strings.Builder
		for _, s := range samples {
			fmt.Fprintf(&history, "%s/%s;", r.submit(s), r.query(s))
		}
		return history.String()
	}
	history := run(7)
	expect(t, run(7), history)
	expect(t, run(8) == history, false)
	for _, outcome := range []string{"50/;", "50/AUTORIZADO;", "RECIBIDA/AUTORIZADO;"} {
		expect(t, strings.Contains(history, outcome), true)
	}
}

func TestFaultsAsFlags(t *testing.T) {
	t.Parallel()
	var faults Faults
	if _, err := kong.Must(&faults).Parse([]string{"--trust", "--html=0.5", "--false-zero=1", "--processing=3s"}); err != nil {
		t.Fatal(err)
	}
	expect(t, faults, Faults{Seed: 1, Trust: true, HTML: 0.5, FalseZero: 1, Processing: 3 * time.Second}.withDefaults())
}

func TestValidate(t *testing.T) {
	t.Parallel()
	expect(t, Faults{}.Validate(), nil)
	for name, faults := range map[string]Faults{
		"drop": {Drop: 10}, "delay": {Delay: math.NaN()}, "busy": {Busy: -1}, "latency": {Latency: -1}, "reject-code": {RejectCode: "<"},
	} {
		if err := faults.Validate(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
