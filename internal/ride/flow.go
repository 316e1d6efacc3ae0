package ride

// rect is a filled rectangle; a rule is a thin one.
type rect struct {
	x, y, width, height float64
	color               rgb
}

// label is one line of text, placed by its top left corner.
type label struct {
	x, y float64
	text
}

// page is what is drawn on one page: the labels go over the rectangles.
type page struct {
	rects  []rect
	labels []label
}

// sheet is a laid-out document. It is complete before any of it is painted,
// so each page knows how many there are.
type sheet struct {
	pages []*page
	// head starts each page after the first.
	head func(*flow)
	// top is where head ended.
	top float64
}

// flow is a place on the sheet that moves down as content is added. A copy
// moves by itself, which is how blocks are put side by side.
type flow struct {
	sheet    *sheet
	index    int // of the page
	x, width float64
	y        float64
}

func newFlow(head func(*flow)) *flow {
	s := &sheet{pages: []*page{{}}, head: head}
	return s.at(0, margin)
}

// at returns a flow as wide as the page.
func (s *sheet) at(index int, y float64) *flow {
	return &flow{sheet: s, index: index, x: margin, width: contentWidth, y: y}
}

func (f *flow) page() *page { return f.sheet.pages[f.index] }

func (f *flow) fits(height float64) bool { return f.y+height <= pageBottom }

func (f *flow) nextPage() {
	s := f.sheet
	f.index++
	if f.index == len(s.pages) {
		s.pages = append(s.pages, &page{})
		head := s.at(f.index, margin)
		s.head(head)
		s.top = head.y
	}
	f.y = s.top
}

// keep turns the page, and says so, unless height fits on this one. What is
// taller than half a page only needs room to start, and is then split.
func (f *flow) keep(height float64) bool {
	if height > pageHeight/2 {
		height = pageHeight / 10
	}
	if f.fits(height) {
		return false
	}
	f.nextPage()
	return true
}

// beside lays out two blocks next to each other, the right one of the given
// width, and goes on below the longer.
func (f *flow) beside(width float64, left, right func(*flow)) {
	l, r := *f, *f
	l.width = f.width - width - gap
	r.x, r.width = f.x+f.width-width, width
	left(&l)
	right(&r)
	if r.index > l.index || r.index == l.index && r.y > l.y {
		l = r
	}
	f.index, f.y = l.index, l.y
}

// fill paints the flow's width from where it stands, without moving it.
func (f *flow) fill(height float64, color rgb) {
	p := f.page()
	p.rects = append(p.rects, rect{f.x, f.y, f.width, height, color})
}

// alignment is the share of a line's spare room that goes to its left.
type alignment float64

const (
	left   alignment = 0
	centre alignment = 0.5
	right  alignment = 1
)

// slot is a cell's share of a band.
type slot struct {
	width float64
	align alignment
	cell  cell
}

// look is how a band is set off from its surroundings.
type look struct {
	padX, padY float64
	fill       *rgb
	ruled      bool
}

// band is cells side by side, wrapped to their slots. Table rows, the rows of
// a box, banners and plain paragraphs are all bands.
type band struct {
	look
	slots []slot
}

func (l look) band(slots ...slot) band {
	for i, s := range slots {
		slots[i].cell = s.cell.wrap(s.width - 2*l.padX)
	}
	return band{l, slots}
}

func (b band) height() float64 {
	tallest := 0.0
	for _, s := range b.slots {
		tallest = max(tallest, s.cell.height())
	}
	return tallest + 2*b.padY
}

// split returns the lines that fit in height, and the rest.
func (b band) split(height float64) (first, rest band) {
	first.look, rest.look = b.look, b.look
	for _, s := range b.slots {
		n, room := 0, height-2*b.padY
		for n < len(s.cell) && s.cell[n].lineHeight() <= room {
			room -= s.cell[n].lineHeight()
			n++
		}
		first.slots = append(first.slots, slot{s.width, s.align, s.cell[:n]})
		rest.slots = append(rest.slots, slot{s.width, s.align, s.cell[n:]})
	}
	return first, rest
}

// add puts b on this page or the next, or over several if it is very tall.
// It draws the repeat bands at the top of each page that it turns to.
func (f *flow) add(b band, repeat ...band) {
	if f.keep(b.height()) {
		f.draw(repeat...)
	}
	for !f.fits(b.height()) {
		var first band
		first, b = b.split(pageBottom - f.y)
		f.draw(first)
		f.nextPage()
		f.draw(repeat...)
	}
	f.draw(b)
}

// write adds paragraphs.
func (f *flow) write(align alignment, paragraphs ...text) {
	f.add(look{}.band(slot{f.width, align, paragraphs}))
}

// draw puts bands where the flow stands, whether or not they fit.
func (f *flow) draw(bands ...band) {
	p := f.page()
	for _, b := range bands {
		if b.fill != nil {
			f.fill(b.height(), *b.fill)
		}
		x := f.x
		for _, s := range b.slots {
			y := f.y + b.padY
			for _, line := range s.cell {
				spare := s.width - 2*b.padX - line.width()
				p.labels = append(p.labels, label{x + b.padX + spare*float64(s.align), y, line})
				y += line.lineHeight()
			}
			x += s.width
		}
		f.y += b.height()
		if b.ruled {
			f.fill(hairline, rule)
		}
	}
}
