package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Faults says how the simulator misbehaves; its tags make it the flags of
// `unavez simulate`. The zero value is a quick, faultless SRI. Each float is a
// probability a call. A zero DelayMax, ReturnCode, RejectCode or StaleFor means
// its default.
type Faults struct {
	Seed       uint64        `json:"seed" default:"1" help:"Seed of the random faults."`
	Latency    time.Duration `json:"latency" default:"0s" help:"Time added to every call."`
	Processing time.Duration `json:"processing" default:"0s" help:"How long a document stays EN PROCESO."`
	Trust      bool          `json:"trust" help:"Skip the signature and arithmetic checks, for benchmarks."`

	Delay        float64       `json:"delay" default:"0" help:"Probability (0 to 1) that a call is delayed."`
	DelayMax     time.Duration `json:"delay_max" default:"2s" help:"Longest such delay."`
	Drop         float64       `json:"drop" default:"0" help:"Probability that a call takes effect and its connection is then dropped."`
	Reset        float64       `json:"reset" default:"0" help:"Probability that a connection is dropped before the call takes effect."`
	Redirect     float64       `json:"redirect" default:"0" help:"Probability of an HTTP 302."`
	Fault        float64       `json:"fault" default:"0" help:"Probability of a SOAP fault."`
	HTML         float64       `json:"html" name:"html" default:"0" help:"Probability of an HTML page with status 200."`
	FalseZero    float64       `json:"false_zero" default:"0" help:"Probability that a query finds nothing of a stored document."`
	Busy         float64       `json:"busy" default:"0" help:"Probability that a submission is stored but answered with code 70."`
	Internal     float64       `json:"internal" default:"0" help:"Probability that a submission is answered with code 50."`
	Return       float64       `json:"return" default:"0" help:"Probability that a good document is DEVUELTA."`
	ReturnCode   string        `json:"return_code" default:"35" help:"Code of those returns."`
	Reject       float64       `json:"reject" default:"0" help:"Probability that a good document is NO AUTORIZADO."`
	RejectCode   string        `json:"reject_code" default:"39" help:"Code of those refusals."`
	StaleRefusal float64       `json:"stale_refusal" default:"0" help:"Probability that queries still show only the old refusal after a resend."`
	StaleFor     time.Duration `json:"stale_for" default:"5s" help:"How long they do."`
}

func (f Faults) withDefaults() Faults {
	f.DelayMax = cmp.Or(f.DelayMax, 2*time.Second)
	f.ReturnCode = cmp.Or(f.ReturnCode, "35")
	f.RejectCode = cmp.Or(f.RejectCode, "39")
	f.StaleFor = cmp.Or(f.StaleFor, 5*time.Second)
	return f
}

type chance struct {
	name        string
	probability float64
	step        Behaviour
}

// chances lists the faults that exclude each other, in the order they are drawn.
func (f Faults) chances() [11]chance {
	return [...]chance{
		{"reset", f.Reset, Reset}, {"drop", f.Drop, Drop}, {"redirect", f.Redirect, Redirect},
		{"fault", f.Fault, Fault}, {"html", f.HTML, HTML}, {"false-zero", f.FalseZero, FalseZero},
		{"busy", f.Busy, Busy}, {"internal", f.Internal, Internal},
		{"return", f.Return, Behaviour{effect: returnIfNew, code: f.ReturnCode}},
		{"reject", f.Reject, Reject(f.RejectCode)}, {"stale-refusal", f.StaleRefusal, StaleRefusal},
	}
}

// Validate names every setting that is out of range.
func (f Faults) Validate() error {
	f = f.withDefaults()
	var errs []error
	chances := f.chances()
	for _, c := range append(chances[:], chance{name: "delay", probability: f.Delay}) {
		if inRange := c.probability >= 0 && c.probability <= 1; !inRange {
			errs = append(errs, fmt.Errorf("%s is a probability from 0 to 1, not %v", c.name, c.probability))
		}
		if c.step.code != "" && !isCode(c.step.code) {
			errs = append(errs, fmt.Errorf("%s-code is a code of the SRI, such as 39, not %q", c.name, c.step.code))
		}
	}
	if slices.Min([]time.Duration{f.Latency, f.Processing, f.DelayMax, f.StaleFor}) < 0 {
		errs = append(errs, errors.New("latency, processing, delay-max and stale-for cannot be negative"))
	}
	return errors.Join(errs...)
}

func isCode(code string) bool { return len(code) >= 1 && len(code) <= 3 && isDigits(code, len(code)) }

// draw picks the behaviour of one call: the first fault that comes up, if any,
// and perhaps a delay.
func (f Faults) draw(service Service, random *rand.Rand) Behaviour {
	if service != Reception {
		f.StaleRefusal = 0 // drawn once, at the resend, so that it ends
	}
	var step Behaviour
	for _, c := range f.chances() {
		if c.probability > 0 && c.step.fits(service) && random.Float64() < c.probability {
			step = c.step
			// These replies say nothing of the outcome, so it must go both ways.
			if c.name != "reset" && c.name != "drop" {
				step.stores = random.IntN(2) == 0
			}
			break
		}
	}
	if f.DelayMax > 0 && random.Float64() < f.Delay {
		step.delay = time.Duration(random.Int64N(int64(f.DelayMax)))
	}
	return step
}
