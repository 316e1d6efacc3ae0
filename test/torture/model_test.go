//go:build unix

package torture

import (
	"maps"
	"net/http"
	"testing"

	"github.com/anishathalye/porcupine"
)

// ledger is a company as a server with one thread and no faults would keep it. Values are never changed in place.
type ledger struct {
	credits, issued int
	keys            map[scopedKey]binding
}

type scopedKey struct {
	name  string
	golem bool
}

// binding is a key's body and outcome.
type binding struct {
	body int
	outcome
}

type outcome struct {
	// status is 202 for any acceptance.
	status int
	// number is the secuencial, or the balance in the answer to readCredits.
	number int
}

// The operations of a history, and what their client saw in the end.
type (
	issue struct {
		key     scopedKey
		body    int
		invalid bool
	}
	readCredits struct{}
	seen        struct {
		outcome
		replayed bool
		// repeated says that an unseen copy of the request may have been served first.
		repeated bool
	}
)

func (l ledger) issue(in issue) (next ledger, out outcome, replayed bool) {
	if first, used := l.keys[in.key]; used && first.body == in.body {
		return l, first.outcome, true
	} else if used {
		return l, outcome{status: http.StatusConflict}, false
	}
	switch {
	case in.invalid:
		out.status = http.StatusUnprocessableEntity
	case l.credits == 0:
		out.status = http.StatusPaymentRequired
	default:
		l.credits, l.issued = l.credits-1, l.issued+1
		out = outcome{http.StatusAccepted, l.issued}
	}
	if out.status == http.StatusAccepted || !in.key.golem {
		l.keys = maps.Clone(l.keys)
		l.keys[in.key] = binding{in.body, out}
	}
	return l, out, false
}

func ledgerModel(credits int) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return ledger{credits: credits, keys: map[scopedKey]binding{}} },
		Step: func(state, input, output any) (bool, any) {
			l, got := state.(ledger), output.(seen)
			in, issuing := input.(issue)
			if !issuing {
				return got.outcome == outcome{http.StatusOK, l.credits}, l
			}
			next, want, replayed := l.issue(in)
			ownReplay := got.repeated && len(next.keys) > len(l.keys)
			return got.outcome == want && (got.replayed == replayed || ownReplay), next
		},
		// The keys determine the rest.
		Equal: func(a, b any) bool { return maps.Equal(a.(ledger).keys, b.(ledger).keys) },
	}
}

func TestTheModelRefusesBrokenHistories(t *testing.T) {
	t.Parallel()
	a, b := issue{key: scopedKey{name: "a"}}, issue{key: scopedKey{name: "b"}}
	accepted := func(number int, replayed bool) seen {
		return seen{outcome: outcome{http.StatusAccepted, number}, replayed: replayed}
	}
	for name, second := range map[string]struct {
		input  any
		output seen
		legal  bool
	}{
		"a replay":           {a, accepted(1, true), true},
		"another sale":       {b, accepted(2, false), true},
		"a duplicate":        {a, accepted(2, false), false},
		"an unmarked replay": {a, accepted(1, false), false},
		"a gap":              {b, accepted(3, false), false},
		"a reused number":    {b, accepted(1, false), false},
		"a second body":      {issue{key: a.key, body: 1}, accepted(1, true), false},
		"a double charge":    {readCredits{}, seen{outcome: outcome{http.StatusOK, 0}}, false},
		"a false 402":        {b, seen{outcome: outcome{status: http.StatusPaymentRequired}}, false},
	} {
		history := []porcupine.Operation{
			{Input: a, Call: 1, Output: accepted(1, false), Return: 2},
			{Input: second.input, Call: 3, Output: second.output, Return: 4},
		}
		if porcupine.CheckOperations(ledgerModel(2), history) != second.legal {
			t.Errorf("%s: want legal = %v", name, second.legal)
		}
	}
}
