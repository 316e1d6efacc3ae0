package comprobante

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

//go:embed catalog.csv
var builtInCatalog []byte

var catalogColumns = []string{"table", "code", "rate", "from", "to", "name", "source"}

var (
	numericCode  = regexp.MustCompile(`^[0-9]{1,4}$`)
	twoDigitCode = regexp.MustCompile(`^[0-9]{2}$`)
	withheldCode = regexp.MustCompile(`^[0-9A-Z]{1,5}$`)
	rateText     = regexp.MustCompile(`^[0-9]{1,3}(\.[0-9]{1,6})?$`)
)

// tableRules says what the schemas admit in each table.
var tableRules = map[string]struct {
	code *regexp.Regexp
	// width restores the leading zero that a spreadsheet drops.
	width   int
	oneRate bool
}{
	tableIVA:            {code: numericCode, oneRate: true},
	tableIRBPNR:         {code: numericCode, oneRate: true},
	tableRenta:          {code: withheldCode},
	tableRetencionIVA:   {code: withheldCode, oneRate: true},
	tableISD:            {code: withheldCode},
	tablePago:           {code: paymentForm, width: 2},
	tableSustento:       {code: twoDigitCode, width: 2},
	tableDocumento:      {code: twoDigitCode, width: 2},
	tableIdentificacion: {code: twoDigitCode, width: 2},
}

var defaultCatalog = sync.OnceValue(func() *Catalog {
	c, err := LoadCatalog(nil)
	if err != nil {
		panic("built-in catalogue: " + err.Error())
	}
	return c
})

// DefaultCatalog is the catalogue that this release was built with.
func DefaultCatalog() *Catalog { return defaultCatalog() }

// LoadCatalog lays an operator's CSV file over the built-in catalogue. A row
// replaces the one with the same table, code and first day; among the rows of a
// code that cover a day, the one that starts latest holds.
func LoadCatalog(operatorFile []byte) (*Catalog, error) {
	c := &Catalog{tables: map[string][]row{}}
	for _, file := range [][]byte{builtInCatalog, operatorFile} {
		if err := c.read(file); err != nil {
			return nil, err
		}
	}
	for _, rows := range c.tables {
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.from, a.from) })
	}
	return c, nil
}

func (c *Catalog) read(file []byte) error {
	if !utf8.Valid(file) {
		return errors.New("the file is not in UTF-8; save it as CSV UTF-8")
	}
	reader := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff"))))
	reader.Comment, reader.FieldsPerRecord, reader.TrimLeadingSpace = '#', -1, true
	seen := map[[3]string]int{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err // it names the line
		}
		for i := range cells {
			cells[i] = CleanText(cells[i])
		}
		if strings.Join(cells, "") == "" || slices.EqualFunc(cells, catalogColumns, strings.EqualFold) {
			continue
		}
		line, _ := reader.FieldPos(0)
		table, r, err := parseRow(cells)
		if err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		key := [3]string{table, r.code, string(r.from)}
		if earlier, repeated := seen[key]; repeated {
			return fmt.Errorf("line %d: line %d has the same table, code and first day", line, earlier)
		}
		seen[key] = line
		kept := slices.DeleteFunc(c.tables[table], func(old row) bool { return old.code == r.code && old.from == r.from })
		c.tables[table] = slices.Insert(kept, 0, r)
	}
}

func parseRow(cells []string) (table string, r row, err error) {
	if len(cells) != len(catalogColumns) {
		return "", r, fmt.Errorf("found %d columns; write these %d, separated by commas and with a decimal point in rates: %s",
			len(cells), len(catalogColumns), strings.Join(catalogColumns, ","))
	}
	table = keyword(cells[0])
	rules, known := tableRules[table]
	if !known {
		return "", r, fmt.Errorf("unknown table %.40q; rates go in iva, irbpnr, retencion_renta, retencion_iva or retencion_isd", cells[0])
	}
	r = row{code: strings.ToUpper(cells[1]), name: cells[5]}
	if rules.width > 0 {
		r.code, _ = padDigits(r.code, rules.width)
	}
	if !rules.code.MatchString(r.code) {
		return "", r, fmt.Errorf("the SRI's schemas do not admit the code %.40q in %s", cells[1], table)
	}
	if err := r.parseRates(table, cells[2]); err != nil {
		return "", r, err
	}
	if rules.oneRate && len(r.rates) != 1 {
		return "", r, fmt.Errorf("a row of %s needs exactly one rate", table)
	}
	for i, date := range []*Date{&r.from, &r.to} {
		if cells[3+i] == "" {
			continue
		}
		if *date, err = ParseDate(cells[3+i]); err != nil {
			return "", r, fmt.Errorf("%s: %w", catalogColumns[3+i], err)
		}
	}
	if r.to != "" && r.to < r.from {
		return "", r, fmt.Errorf("it ends on %s, before it starts on %s", r.to, r.from)
	}
	return table, r, nil
}

func (r *row) parseRates(table, cell string) error {
	if word := Tarifa(keyword(cell)); table == tableIVA && (word == exento || word == noObjeto) {
		r.tarifa, cell = word, "0"
	}
	for text := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == '|' }) {
		text = strings.Trim(text, " %")
		if !rateText.MatchString(text) {
			return fmt.Errorf("rate %.40q is not a number like 15 or 1.75, with a decimal point", text)
		}
		rate := decimal.RequireFromString(text)
		if rate.GreaterThan(hundred) || !fitsRate(rate, retentionRateDigits) {
			return fmt.Errorf("rate %s is above 100 or has more than the three digits and two decimals that the SRI admits", text)
		}
		if table == tableIVA && isFraction(rate) {
			return fmt.Errorf("rate %s looks like a fraction; write the percentage, %s", text, rate.Shift(2))
		}
		r.rates, r.percent = append(r.rates, rate), rate.String()
	}
	r.tarifa = cmp.Or(r.tarifa, Tarifa(r.percent))
	return nil
}

// The sales that bear no IVA without being taxed at 0%.
const (
	exento   Tarifa = "exento"
	noObjeto Tarifa = "no_objeto"
)

// The schemas' totalDigits for a rate on a sale and on a retención.
const (
	saleRateDigits      = 4
	retentionRateDigits = 3
)

func fitsRate(rate decimal.Decimal, digits int) bool {
	whole, fraction, _ := strings.Cut(rate.String(), ".")
	return len(fraction) <= 2 && len(whole)+len(fraction) <= digits
}

func isFraction(rate decimal.Decimal) bool { return rate.IsPositive() && rate.LessThan(one) }
