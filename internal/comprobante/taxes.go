package comprobante

import (
	"slices"

	"github.com/shopspring/decimal"
)

// addTaxes computes a sale whose prices are net. The base of IVA includes ICE
// and excludes IRBPNR (ficha, 9.16). Each tax comes from its rate's summed base.
func (s *sale) addTaxes() {
	for i := range s.lines {
		l := &s.lines[i]
		l.net, l.iceBase = l.charged, l.charged
	}
	s.applyICE(func(*line) bool { return true })
	for _, lines := range s.byIVA() {
		total, rate := lines[0].iva.total(), lines[0].iva.rates[0]
		for _, l := range lines {
			l.ivaBase = l.net + l.iceValue
			l.ivaValue = round(l.ivaBase.percent(rate))
			total.Base += l.ivaBase
		}
		total.Valor = round(total.Base.percent(rate))
		if s.settle != nil {
			plain := total.Valor
			if s.settle(&total, rate); total.Valor != plain {
				shareIVA(lines, total.Valor)
			}
		}
		s.taxes = append(s.taxes, total)
	}
}

// takeTaxesOut computes a sale whose prices carry every tax, so that its total
// is what the buyer paid, to the cent.
func (s *sale) takeTaxesOut() {
	for _, lines := range s.byIVA() {
		total, rate := lines[0].iva.total(), lines[0].iva.rates[0]
		gross := func(l *line) Amount { return l.charged - l.bottles.value }
		paid := sumOf(lines, gross)
		total.Base = without(paid, rate)
		total.Valor = paid - total.Base
		if s.settle != nil {
			s.settle(&total, rate)
		}
		for i, base := range prorate(total.Base, lines, gross) {
			lines[i].ivaBase = base
		}
		shareIVA(lines, total.Valor)
		s.taxes = append(s.taxes, total)
	}

	s.applyICE(func(l *line) bool { return !l.iceOnNet() })
	for _, lines := range s.byICE((*line).iceOnNet) {
		base := func(l *line) Amount { return l.ivaBase }
		for i, net := range prorate(without(sumOf(lines, base), lines[0].ICE.Tarifa.value), lines, base) {
			lines[i].iceValue = lines[i].ivaBase - net
		}
	}
	for i := range s.lines {
		l := &s.lines[i]
		l.net = l.ivaBase - l.iceValue
		if l.ICE != nil && !l.ICE.BaseImponible.given {
			l.iceBase = l.net
		}
		l.derivePrice()
	}
}

// iceOnNet reports whether the line's ICE is a percentage of its own net.
func (l *line) iceOnNet() bool {
	return l.ICE != nil && l.ICE.Tarifa.given && !l.ICE.BaseImponible.given
}

// applyICE computes the ICE of the chosen lines, whose bases must be known.
func (s *sale) applyICE(chosen func(*line) bool) {
	for _, lines := range s.byICE(chosen) {
		for _, l := range lines {
			if l.ICE.BaseImponible.given {
				l.iceBase = l.ICE.BaseImponible.amount()
			}
			l.iceValue = l.ICE.Valor.amount()
		}
		if rate := lines[0].ICE.Tarifa; rate.given {
			base := func(l *line) Amount { return l.iceBase }
			total := round(sumOf(lines, base).percent(rate.value))
			for i, value := range apportion(total, lines, func(l *line) decimal.Decimal { return l.iceBase.percent(rate.value) }) {
				lines[i].iceValue = value
			}
		}
	}
}

// derivePrice takes the taxes out of the line's discount and unit price, so that
// quantity times price less discount is its net.
func (l *line) derivePrice() {
	if l.net == l.charged && l.iva.rates[0].IsZero() {
		return
	}
	l.discount = without(l.discount, l.iva.rates[0])
	if l.iceOnNet() {
		l.discount = without(l.discount, l.ICE.Tarifa.value)
	}
	quantity, gross := l.Cantidad.value, l.net+l.discount
	l.price = gross.decimal().DivRound(quantity, 6)
	// Past 10,000 units six decimals can miss by cents. The price then errs
	// upward, and the discount takes the difference.
	reached := round(quantity.Mul(l.price))
	if reached < gross {
		l.price = l.price.Add(decimal.New(1, -6))
		reached = round(quantity.Mul(l.price))
	}
	l.discount = reached - l.net
}

func (r *row) total() TaxTotal {
	return TaxTotal{Codigo: CodigoIVA, CodigoPorcentaje: r.code, Tarifa: r.tarifa}
}

// shareIVA makes the lines' IVA add up to their rate's total.
func shareIVA(lines []*line, total Amount) {
	for i, value := range apportion(total, lines, func(l *line) decimal.Decimal { return l.ivaBase.percent(l.iva.rates[0]) }) {
		lines[i].ivaValue = value
	}
}

// without is the base that, with a percentage added, gives gross.
func without(gross Amount, rate decimal.Decimal) Amount {
	if gross == 0 {
		return 0
	}
	return round(decimal.New(int64(gross), 0).DivRound(hundred.Add(rate), 2))
}

// prorate divides a total among lines in proportion to their weights.
func prorate(total Amount, lines []*line, weight func(*line) Amount) []Amount {
	all := max(sumOf(lines, weight), 1).decimal()
	return apportion(total, lines, func(l *line) decimal.Decimal {
		// Cutting this deep keeps the order of the remainders.
		share, _ := total.decimal().Mul(weight(l).decimal()).QuoRem(all, 18)
		return share
	})
}

// apportion rounds each line's exact share down or up so that they add up to a
// total: the cents go to the largest remainders, and on a tie to the first line.
func apportion(total Amount, lines []*line, exact func(*line) decimal.Decimal) []Amount {
	if len(lines) == 1 {
		return []Amount{total}
	}
	shares, remainders, order := make([]Amount, len(lines)), make([]decimal.Decimal, len(lines)), make([]int, len(lines))
	for i, l := range lines {
		share := exact(l)
		floor := share.Truncate(2)
		shares[i], remainders[i], order[i] = round(floor), share.Sub(floor), i
		total -= shares[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return remainders[b].Cmp(remainders[a]) })
	for _, i := range order {
		if total > 0 && remainders[i].IsPositive() {
			shares[i]++
			total--
		}
	}
	// Only a note that settles a factura's odd cent has anything left here.
	largest := slices.Index(shares, slices.Max(shares))
	shares[largest] = max(shares[largest]+total, 0)
	return shares
}

func sumOf(lines []*line, amount func(*line) Amount) Amount {
	var sum Amount
	for _, l := range lines {
		sum += amount(l)
	}
	return sum
}

func (s *sale) byIVA() [][]*line {
	return groupBy(s.lines, func(l *line) (*row, bool) { return l.iva, true })
}

func (s *sale) byICE(chosen func(*line) bool) [][]*line {
	return groupBy(s.lines, func(l *line) ([2]string, bool) {
		if l.ICE == nil || !chosen(l) {
			return [2]string{}, false
		}
		return [2]string{l.ICE.Codigo, l.ICE.Tarifa.text()}, true
	})
}

// groupBy groups the lines that have a key, in the order of first appearance.
func groupBy[K comparable](lines []line, keyOf func(*line) (K, bool)) [][]*line {
	var groups [][]*line
	position := map[K]int{}
	for i := range lines {
		key, ok := keyOf(&lines[i])
		if !ok {
			continue
		}
		at, seen := position[key]
		if !seen {
			at, position[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], &lines[i])
	}
	return groups
}
