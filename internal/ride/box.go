package ride

// boxColumns is how many columns a box has, so that the fields of all boxes line up.
const boxColumns = 4

// field is a named value that spans some of a box's columns.
type field struct {
	name  string
	value text
	span  int
}

// box lays fields out in rows on a tinted panel. Empty fields are left out,
// and the last field of a row takes what is left of it.
func box(width float64, fields ...field) []band {
	edge := look{padY: 2, fill: &tint}.band()
	bands := []band{edge}
	var row []slot
	used := 0
	flush := func() {
		row[len(row)-1].width += width * float64(boxColumns-used) / boxColumns
		bands = append(bands, look{padX: padding, padY: 3, fill: &tint}.band(row...))
		row, used = nil, 0
	}
	for _, fd := range fields {
		if fd.value.s == "" {
			continue
		}
		if used+fd.span > boxColumns {
			flush()
		}
		row = append(row, slot{width * float64(fd.span) / boxColumns, left, cell{noteStyle.of(fd.name), fd.value}})
		used += fd.span
	}
	if used == 0 {
		return nil
	}
	flush()
	return append(bands, edge)
}
