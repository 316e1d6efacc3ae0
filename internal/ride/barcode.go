package ride

import (
	"fmt"
	"image/color"

	"github.com/boombuler/barcode/code128"
)

const (
	// barModule is the narrowest bar: 0.34 mm, a whole number of dots at 150,
	// 300 and 600 dpi, so that printing keeps the widths.
	barModule = 0.96
	barHeight = 34.0
	// barcodeWidth holds the 321 modules of a clave de acceso.
	barcodeWidth = 321 * barModule
)

// bars returns the Code 128 symbol of a clave de acceso as rectangles from the origin.
func bars(clave string) ([]rect, error) {
	code, err := code128.Encode(clave)
	if err != nil {
		return nil, fmt.Errorf("encode the clave de acceso as a barcode: %w", err)
	}
	var rects []rect
	inBar := false
	for x := range code.Bounds().Dx() {
		dark := code.At(x, 0) == color.Black
		switch {
		case dark && inBar:
			rects[len(rects)-1].width += barModule
		case dark:
			rects = append(rects, rect{float64(x) * barModule, 0, barModule, barHeight, black})
		}
		inBar = dark
	}
	return rects, nil
}

// stamp adds shapes of the given height, moved to where the flow stands.
func (f *flow) stamp(rects []rect, height float64) {
	f.keep(height)
	p := f.page()
	for _, r := range rects {
		r.x, r.y = r.x+f.x, r.y+f.y
		p.rects = append(p.rects, r)
	}
	f.y += height
}
