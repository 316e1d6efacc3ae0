package ride

// The page is A4. All lengths are in points, from its top left corner.
const (
	pageWidth    = 595.2 // rounded, so that the barcode starts on a whole dot
	pageHeight   = 841.89
	margin       = 38.4
	contentWidth = pageWidth - 2*margin
	pageBottom   = pageHeight - 52 // the footer lies below
	gap          = 12.0            // between blocks
	padding      = 7.0             // beside the text of a cell
	hairline     = 0.5
)

type rgb struct{ r, g, b int }

// The colours stay legible on a black and white printer.
var (
	black  = rgb{0, 0, 0}
	white  = rgb{255, 255, 255}
	ink    = rgb{24, 30, 40}
	muted  = rgb{88, 98, 114}
	accent = rgb{23, 54, 93}
	tint   = rgb{242, 245, 249}
	shade  = rgb{226, 233, 242}
	rule   = rgb{208, 215, 225}
)

var (
	titleStyle   = style{bold, 15, accent}
	nameStyle    = style{bold, 12, ink}
	leadStyle    = style{bold, 9.5, ink}
	bodyStyle    = style{regular, 8.5, ink}
	strongStyle  = style{bold, 8.5, ink}
	quietStyle   = style{regular, 8.5, muted}
	noteStyle    = style{regular, 7.5, muted}
	headingStyle = style{bold, 7.5, accent}
	totalStyle   = style{bold, 11, white}
)
