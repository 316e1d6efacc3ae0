package comprobante

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// maxText is the schemas' usual limit for a name, an address or a description.
const maxText = 300

// CleanText gives text its one stored form: accents composed, each run of white
// space or control characters made one space, none at the ends, and no invisible
// character or one that XML cannot carry.
func CleanText(text string) string {
	if isPlain(text) {
		return text
	}
	return norm.NFC.String(strings.Join(strings.Fields(strings.Map(visible, text)), " "))
}

// isPlain recognises, without allocating, most text that is clean already.
func isPlain(text string) bool {
	previous := ' '
	for _, r := range text {
		if r == ' ' && previous == ' ' || r < ' ' || r > '~' && r < '¿' || r > 'ÿ' {
			return false
		}
		previous = r
	}
	return previous != ' '
}

func visible(r rune) rune {
	const joiner, nonJoiner = '\u200d', '\u200c' // they shape emoji and some scripts
	switch {
	case unicode.IsControl(r):
		return ' '
	case r == 0xfffe, r == 0xffff, unicode.Is(unicode.Cf, r) && r != joiner && r != nonJoiner:
		return -1
	}
	return r
}

// CleanIdentificacion takes the spaces and dashes out of an identification.
func CleanIdentificacion(text string) string {
	if isDigits(text) {
		return text
	}
	return CleanText(strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return r
	}, CleanText(text)))
}

func isSeparator(r rune) bool { return r == ' ' || unicode.Is(unicode.Dash, r) }

// textLength counts in UTF-16 units, as Java does: the strictest reading of a
// schema's maxLength. Only emoji and rare scripts count twice.
func textLength(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

var unaccented = strings.NewReplacer("á", "a", "é", "e", "í", "i", "ó", "o", "ú", "u", " ", "_", "-", "_")

// keyword makes "No Objeto" and "cédula" into "no_objeto" and "cedula".
func keyword(text string) string { return unaccented.Replace(strings.ToLower(text)) }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// padDigits writes a whole number with exactly width digits, if it fits.
func padDigits(text string, width int) (string, bool) {
	if !isDigits(text) {
		return "", false
	}
	if len(text) == width {
		return text, true
	}
	text = strings.TrimLeft(text, "0")
	if len(text) > width {
		return "", false
	}
	return strings.Repeat("0", width-len(text)) + text, true
}

// serial is padDigits for what counts from 1.
func serial(text string, width int) (string, bool) {
	text, ok := padDigits(strings.TrimSpace(text), width)
	return text, ok && strings.Trim(text, "0") != ""
}

func padNumber(n int64, width int) string {
	text, _ := padDigits(strconv.FormatInt(n, 10), width)
	return text
}

func siNo(yes bool) string {
	if yes {
		return "SI"
	}
	return "NO"
}
