package ride

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"

	"github.com/disintegration/imaging"
)

const (
	maxLogoBytes  = 10 << 20
	maxLogoPixels = 25_000_000

	// The room for the logo on the page, and the resolution it is kept at.
	logoWidth, logoHeight = 180.0, 60.0
	logoDotsPerPoint      = 300.0 / 72
	// A small logo is not stretched beyond 96 dpi.
	maxPointsPerPixel = 72.0 / 96

	// losslessBytes is how large a logo may be as a PNG before JPEG is tried.
	losslessBytes = 40 << 10
	// lightestInk is the lightest level that is still taken for ink; JPEG's white is not pure.
	lightestInk = 248
)

// PrepareLogo turns a PNG or JPEG of at most 10 MiB and 25 megapixels into the
// form that Render embeds without decoding: upright, on white, without blank
// margins, and no larger than it is printed.
func PrepareLogo(file []byte) ([]byte, error) {
	logo, err := decodeLogo(file)
	if err != nil {
		return nil, err
	}
	size := logo.Bounds().Size()
	flat := imaging.Overlay(imaging.New(size.X, size.Y, color.White), logo, image.Point{}, 1)
	inked := inkedBounds(flat)
	if inked.Empty() {
		return nil, errors.New("the logo is white or transparent all over, so it would not show on paper: use its version for light backgrounds")
	}
	return encodeLogo(imaging.Fit(flat.SubImage(inked), logoWidth*logoDotsPerPoint, logoHeight*logoDotsPerPoint, imaging.CatmullRom))
}

func decodeLogo(file []byte) (image.Image, error) {
	if len(file) > maxLogoBytes {
		return nil, fmt.Errorf("the logo has %d bytes; the limit is %d MiB", len(file), maxLogoBytes>>20)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(file))
	if format != "png" && format != "jpeg" {
		return nil, errors.New("the logo is not a PNG or JPEG image: export it as one of those")
	}
	if int64(config.Width)*int64(config.Height) > maxLogoPixels {
		return nil, fmt.Errorf("the logo has %d × %d pixels; the limit is %d megapixels", config.Width, config.Height, maxLogoPixels/1_000_000)
	}
	var logo image.Image
	if err == nil {
		logo, err = imaging.Decode(bytes.NewReader(file), imaging.AutoOrientation(true))
	}
	if err != nil {
		return nil, fmt.Errorf("the logo is a damaged or unsupported %s file: %w", format, err)
	}
	return logo, nil
}

// inkedBounds returns the smallest rectangle around all that is not white.
func inkedBounds(img *image.NRGBA) image.Rectangle {
	var inked image.Rectangle
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if c := img.NRGBAAt(x, y); min(c.R, c.G, c.B) <= lightestInk {
				inked = inked.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return inked
}

// encodeLogo keeps drawings sharp, as PNG, and photographs small, as JPEG.
func encodeLogo(img image.Image) ([]byte, error) {
	var lossless, lossy bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	if err := errors.Join(encoder.Encode(&lossless, img), jpeg.Encode(&lossy, img, &jpeg.Options{Quality: 90})); err != nil {
		return nil, fmt.Errorf("encode the logo: %w", err)
	}
	if lossless.Len() <= max(losslessBytes, lossy.Len()) {
		return lossless.Bytes(), nil
	}
	return lossy.Bytes(), nil
}

// picture is a prepared logo and its size on the page.
type picture struct {
	data          []byte
	format        string
	width, height float64
}

// readLogo measures what PrepareLogo returned. No logo has no size.
func readLogo(data []byte) (picture, error) {
	if len(data) == 0 {
		return picture{}, nil
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return picture{}, fmt.Errorf("read the logo: %w", err)
	}
	width, height := float64(config.Width), float64(config.Height)
	scale := min(logoWidth/width, logoHeight/height, maxPointsPerPixel)
	return picture{data, format, width * scale, height * scale}, nil
}
