package ride

import (
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

// placeholder stands for a character that cannot be printed.
const placeholder = '□'

// face is one weight of the typeface.
type face struct {
	name string
	ttf  []byte
	// widths holds each printable character's advance, in thousandths of the size.
	widths func() map[rune]float64
}

var (
	regular = newFace("LiberationSans", liberationsansregular.TTF)
	bold    = newFace("LiberationSans-Bold", liberationsansbold.TTF)
)

func newFace(name string, ttf []byte) *face {
	return &face{name, ttf, sync.OnceValue(func() map[rune]float64 { return advances(ttf) })}
}

// advances measures an embedded font. It stops at U+FFFF, as fpdf does, and
// leaves out Hebrew, which would come out backwards.
func advances(ttf []byte) map[rune]float64 {
	parsed, err := sfnt.Parse(ttf)
	if err != nil {
		panic("ride: embedded font: " + err.Error())
	}
	var buf sfnt.Buffer
	widths := map[rune]float64{}
	for r := ' '; r < 0xFFFF; r++ {
		glyph, err := parsed.GlyphIndex(&buf, r)
		if err != nil || glyph == 0 || unicode.Is(unicode.Hebrew, r) {
			continue
		}
		if advance, err := parsed.GlyphAdvance(&buf, glyph, fixed.I(1000), font.HintingNone); err == nil {
			widths[r] = float64(advance.Round())
		}
	}
	return widths
}

// printable composes accents, reduces white space to single spaces and puts
// the placeholder for each character that the face lacks.
func (f *face) printable(s string) string {
	widths := f.widths()
	return strings.Map(func(r rune) rune {
		if _, ok := widths[r]; !ok {
			return placeholder
		}
		return r
	}, strings.Join(strings.Fields(norm.NFC.String(s)), " "))
}

// style is how text looks. Sizes, like all lengths here, are in points.
type style struct {
	face  *face
	size  float64
	color rgb
}

func (st style) lineHeight() float64 { return st.size * 1.32 }

// of returns s as text in this style.
func (st style) of(s string) text { return text{st.face.printable(s), st} }

// text is a printable string and its style.
type text struct {
	s string
	style
}

func (t text) width() float64 {
	widths, sum := t.face.widths(), 0.0
	for _, r := range t.s {
		sum += widths[r]
	}
	return sum * t.size / 1000
}

// firstLine splits off as much as fits in width: up to a space if there is
// one, else in the middle of the word, and never less than one character.
func (t text) firstLine(width float64) (line, rest string) {
	// The slack keeps rounding from wrapping text in a column made to its measure.
	widths, room := t.face.widths(), width*1000/t.size+0.01
	space := 0
	for i, r := range t.s {
		if r == ' ' {
			space = i
		}
		room -= widths[r]
		if room >= 0 || i == 0 || widths[r] == 0 {
			continue
		}
		if space > 0 {
			return t.s[:space], t.s[space+1:]
		}
		return t.s[:i], strings.TrimPrefix(t.s[i:], " ")
	}
	return t.s, ""
}

// cell is a stack of paragraphs. Empty ones take no room.
type cell []text

// wrap breaks each paragraph into lines no wider than width.
func (c cell) wrap(width float64) cell {
	lines := make(cell, 0, len(c))
	for _, t := range c {
		for t.s != "" {
			line := t
			line.s, t.s = t.firstLine(width)
			lines = append(lines, line)
		}
	}
	return lines
}

// width is the room that the cell needs to stay unwrapped.
func (c cell) width() float64 {
	widest := 0.0
	for _, t := range c {
		widest = max(widest, t.width())
	}
	return widest
}

// height is that of a wrapped cell.
func (c cell) height() float64 {
	sum := 0.0
	for _, t := range c {
		sum += t.lineHeight()
	}
	return sum
}
