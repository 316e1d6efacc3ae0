package ride

import "slices"

var (
	headerLook = look{padX: padding, padY: 4.5, fill: &shade}
	rowLook    = look{padX: padding, padY: 3.5, ruled: true}
)

// column describes a table's column. It is as wide as its content, up to
// limit. The one column without a limit takes the rest of the table.
type column struct {
	title string
	align alignment
	limit float64
}

// table is rows under a header, which is repeated on each page.
type table struct {
	columns []column
	rows    [][]cell
	// caption, if any, names the table above its header on the pages it runs on to.
	caption string
}

func (t *table) row(cells ...cell) { t.rows = append(t.rows, cells) }

// widths shares out the table's width. A column with no content gets none.
func (t *table) widths(total float64) []float64 {
	widths, taken := make([]float64, len(t.columns)), 0.0
	for i, c := range t.columns {
		if c.limit == 0 {
			continue
		}
		for _, row := range t.rows {
			widths[i] = max(widths[i], row[i].width())
		}
		if widths[i] > 0 {
			widths[i] = min(max(widths[i], headingStyle.of(c.title).width()), c.limit) + 2*padding
			taken += widths[i]
		}
	}
	// However wide the others are, the rest keeps a fifth of the table.
	rest := max(total-taken, total/5)
	for i, c := range t.columns {
		if c.limit == 0 {
			widths[i] = rest
		} else if total-taken < rest {
			widths[i] *= (total - rest) / taken
		}
	}
	return widths
}

// bands lays the table out: its header, if a column has a title, and its rows.
func (t *table) bands(width float64) (header, rows []band) {
	widths := t.widths(width)
	lay := func(l look, cells []cell) band {
		slots := make([]slot, 0, len(cells))
		for i, c := range cells {
			if widths[i] > 0 {
				slots = append(slots, slot{widths[i], t.columns[i].align, c})
			}
		}
		return l.band(slots...)
	}
	titles := make([]cell, len(t.columns))
	for i, c := range t.columns {
		titles[i] = cell{headingStyle.of(c.title)}
	}
	if slices.ContainsFunc(t.columns, func(c column) bool { return c.title != "" }) {
		header = []band{lay(headerLook, titles)}
	}
	for _, row := range t.rows {
		rows = append(rows, lay(rowLook, row))
	}
	return header, rows
}

// table adds t, unless it is empty, below the bands that introduce it. Those,
// the header and the first row stay on one page.
func (f *flow) table(t *table, intro ...band) {
	header, rows := t.bands(f.width)
	if len(rows) == 0 {
		f.together(intro...)
		return
	}
	start := heightOf(header) + rows[0].height()
	f.keep(heightOf(intro) + start)
	f.together(intro...)
	f.keep(start)
	f.draw(header...)
	if t.caption != "" {
		caption := noteStyle.of(t.caption + " (continuación)")
		// What is repeated must leave room for the rows.
		caption.s, _ = caption.firstLine(f.width)
		header = append([]band{look{padY: 3}.band(slot{f.width, left, cell{caption}})}, header...)
	}
	for _, row := range rows {
		f.add(row, header...)
	}
}

// together adds bands that should not be parted by the end of a page.
func (f *flow) together(bands ...band) {
	f.keep(heightOf(bands))
	for _, b := range bands {
		f.add(b)
	}
}

func heightOf(bands []band) float64 {
	sum := 0.0
	for _, b := range bands {
		sum += b.height()
	}
	return sum
}
