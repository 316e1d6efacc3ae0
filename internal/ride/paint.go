package ride

import (
	"bytes"
	"fmt"
	"time"

	"codeberg.org/go-pdf/fpdf"
)

// printout is all that goes into the PDF file.
type printout struct {
	title, author string
	// date stands for the file's own dates, so that equal input gives equal bytes.
	date      time.Time
	pages     []*page
	logo      picture
	watermark text
}

func (p printout) pdf() ([]byte, error) {
	pdf := fpdf.New("P", "pt", "A4", "")
	pdf.SetCatalogSort(true)
	pdf.SetCreationDate(p.date)
	pdf.SetModificationDate(p.date)
	pdf.SetTitle(regular.printable(p.title), true)
	pdf.SetAuthor(regular.printable(p.author), true)
	pdf.SetProducer("unavez", false)
	pdf.SetLang("es-EC")
	for _, f := range []*face{regular, bold} {
		pdf.AddUTF8FontFromBytes(f.name, "", f.ttf)
	}
	for i, pg := range p.pages {
		pdf.AddPage()
		if i == 0 && p.logo.data != nil {
			paintLogo(pdf, p.logo)
		}
		paintPage(pdf, pg)
		if p.watermark.s != "" {
			paintWatermark(pdf, p.watermark)
		}
	}
	var out bytes.Buffer
	if err := pdf.Output(&out); err != nil {
		return nil, fmt.Errorf("write the PDF: %w", err)
	}
	return out.Bytes(), nil
}

func paintPage(pdf *fpdf.Fpdf, pg *page) {
	for i, r := range pg.rects {
		if i == 0 || r.color != pg.rects[i-1].color {
			pdf.SetFillColor(r.color.r, r.color.g, r.color.b)
		}
		pdf.Rect(r.x, r.y, r.width, r.height, "F")
	}
	for i, l := range pg.labels {
		if i == 0 || l.style != pg.labels[i-1].style {
			setStyle(pdf, l.style)
		}
		pdf.Text(l.x, l.y+l.size, l.s)
	}
}

func setStyle(pdf *fpdf.Fpdf, st style) {
	pdf.SetFont(st.face.name, "", st.size)
	// With the two colours equal, fpdf does not set one again for each string.
	pdf.SetFillColor(st.color.r, st.color.g, st.color.b)
	pdf.SetTextColor(st.color.r, st.color.g, st.color.b)
}

func paintLogo(pdf *fpdf.Fpdf, logo picture) {
	options := fpdf.ImageOptions{ImageType: logo.format}
	pdf.RegisterImageOptionsReader("logo", options, bytes.NewReader(logo.data))
	pdf.ImageOptions("logo", margin, margin, logo.width, logo.height, false, options, 0, "")
}

// paintWatermark writes faintly across the middle of the page.
func paintWatermark(pdf *fpdf.Fpdf, t text) {
	const x, y = pageWidth / 2, pageHeight / 2
	setStyle(pdf, t.style)
	pdf.SetAlpha(0.09, "Normal")
	pdf.TransformBegin()
	pdf.TransformRotate(35, x, y)
	pdf.Text(x-t.width()/2, y+t.size/3, t.s)
	pdf.TransformEnd()
	pdf.SetAlpha(1, "Normal")
}
