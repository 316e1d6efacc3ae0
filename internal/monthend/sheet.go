package monthend

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/unavez/unavez/internal/comprobante"
)

// textMark leads a cell that a spreadsheet would otherwise take for a number, a
// date or a formula. The usual ="…" would do too, but is itself a formula.
const textMark = "'"

// innerFormula finds what would start a formula in a spreadsheet that splits the
// line at the other separator, and so ignores our quotes.
var innerFormula = regexp.MustCompile(`([,;\t\r\n])([ "]*[-=+@])`)

// sheet writes a CSV file for spreadsheets, a cell at a time.
type sheet struct {
	csv          *csv.Writer
	decimalComma bool
	row          []string
}

func newSheet(w io.Writer, spanish bool, headings ...string) (*sheet, error) {
	s := &sheet{csv: csv.NewWriter(w), decimalComma: spanish}
	s.csv.UseCRLF = true
	if spanish {
		s.csv.Comma = ';'
	}
	// Without a byte order mark, Excel does not read the file as UTF-8.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return nil, err
	}
	return s, s.csv.Write(headings)
}

// plain adds cells that we wrote ourselves, as they are.
func (s *sheet) plain(cells ...string) { s.row = append(s.row, cells...) }

// text adds free text.
func (s *sheet) text(text string) {
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsLetter(first) {
		s.plain(defuse(text))
	} else {
		s.code(text)
	}
}

// code adds identifiers, which must keep every digit and leading zero.
func (s *sheet) code(codes ...string) {
	for _, code := range codes {
		if code != "" {
			code = textMark + defuse(code)
		}
		s.plain(code)
	}
}

func defuse(text string) string {
	if !strings.ContainsAny(text, ",;\t\r\n") {
		return text
	}
	return innerFormula.ReplaceAllString(text, "${1}"+textMark+"${2}")
}

// number adds decimals written with a point.
func (s *sheet) number(numbers ...string) {
	for _, number := range numbers {
		if s.decimalComma {
			number = strings.Replace(number, ".", ",", 1)
		}
		s.plain(number)
	}
}

func (s *sheet) amount(amounts ...comprobante.Amount) {
	for _, amount := range amounts {
		s.number(amount.String())
	}
}

// date adds a date of the XML year first, the one order that every locale reads alike.
func (s *sheet) date(dayFirst string) {
	date, _ := comprobante.ParseDate(dayFirst) // absent stays empty
	s.plain(string(date))
}

func (s *sheet) endRow() error {
	err := s.csv.Write(s.row)
	s.row = s.row[:0]
	return err
}

func (s *sheet) close() error {
	s.csv.Flush()
	return s.csv.Error()
}
