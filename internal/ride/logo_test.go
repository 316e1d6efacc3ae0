package ride

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/testkit"
)

func asPNG(img image.Image) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, img)
	return out.Bytes()
}

func asJPEG(img image.Image) []byte {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, img, nil)
	return out.Bytes()
}

// painted fills an area of img with blue.
func painted(img draw.Image, area image.Rectangle) image.Image {
	draw.Draw(img, area, image.NewUniform(color.RGBA{B: 255, A: 255}), image.Point{}, draw.Src)
	return img
}

// noise is the worst case of a photograph.
func noise(width, height int) image.Image {
	img := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return img
}

// interlacedPNG is a black 8-bit image whose rows hold the given bytes, which
// image/png cannot write.
func interlacedPNG(width, height uint32, rowBytes int) []byte {
	var pixels bytes.Buffer
	z := zlib.NewWriter(&pixels)
	_, _ = z.Write(make([]byte, rowBytes))
	_ = z.Close()
	be := binary.BigEndian
	out := []byte("\x89PNG\r\n\x1a\n")
	for _, chunk := range [][]byte{
		append(be.AppendUint32(be.AppendUint32([]byte("IHDR"), width), height), 8, 0, 0, 0, 1),
		append([]byte("IDAT"), pixels.Bytes()...),
		[]byte("IEND"),
	} {
		out = be.AppendUint32(append(be.AppendUint32(out, uint32(len(chunk)-4)), chunk...), crc32.ChecksumIEEE(chunk))
	}
	return out
}

// turned marks a JPEG, as a phone does, as needing a quarter turn.
func turned(file []byte) []byte {
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	return slices.Concat(file[:2], []byte(exif), file[2:])
}

func TestLogosAreEmbedded(t *testing.T) {
	t.Parallel()
	area := image.Rect(0, 0, 120, 40)
	for name, c := range map[string]struct {
		file []byte
		want string // width, height and encoding, as pdfimages lists them
	}{
		"alpha, with margins": {asPNG(painted(image.NewNRGBA(area), image.Rect(10, 10, 70, 30))), "60 20 image"},
		"16 bits":             {asPNG(painted(image.NewNRGBA64(area), area)), "120 40 image"},
		"palette":             {asPNG(painted(image.NewPaletted(area, palette.Plan9), area)), "120 40 image"},
		"interlaced":          {interlacedPNG(8, 8, 64+15), "8 8 image"},
		"turned JPEG":         {turned(asJPEG(painted(image.NewRGBA(area), area))), "40 120 image"},
		"large photograph":    {asJPEG(noise(1500, 500)), "750 250 jpeg"},
		"thin line":           {asPNG(image.NewGray(image.Rect(0, 0, 4000, 1))), "750 1 image"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := authorised(t, example(t, comprobante.Factura))
			var err error
			if in.Logo, err = PrepareLogo(c.file); err != nil {
				t.Fatal(err)
			}
			listing := strings.Split(strings.TrimSpace(testkit.Run(t, "pdfimages", "-list", render(t, in))), "\n")
			if len(listing) != 3 {
				t.Fatalf("want one image and no mask:\n%s", strings.Join(listing, "\n"))
			}
			row := strings.Fields(listing[2])
			if got := row[3] + " " + row[4] + " " + row[8]; got != c.want {
				t.Errorf("embedded %q, want %q", got, c.want)
			}
		})
	}
}

func TestTransparencyBecomesWhite(t *testing.T) {
	t.Parallel()
	img := image.NewNRGBA(image.Rect(0, 0, 3, 1))
	img.SetNRGBA(0, 0, color.NRGBA{B: 255, A: 255})
	img.SetNRGBA(2, 0, color.NRGBA{A: 128})
	logo, err := PrepareLogo(asPNG(img))
	if err != nil {
		t.Fatal(err)
	}
	flat, err := png.Decode(bytes.NewReader(logo))
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range []color.RGBA{{0, 0, 255, 255}, {255, 255, 255, 255}, {127, 127, 127, 255}} {
		if got := flat.At(x, 0); got != want {
			t.Errorf("pixel %d is %v, want %v", x, got, want)
		}
	}
}

func TestBadLogosAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	var animation bytes.Buffer
	_ = gif.Encode(&animation, noise(8, 8), nil)
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":           {nil, "not a PNG or JPEG"},
		"SVG":             {[]byte("<svg/>"), "not a PNG or JPEG"},
		"GIF":             {animation.Bytes(), "not a PNG or JPEG"},
		"cut PNG":         {asPNG(noise(40, 40))[:200], "damaged or unsupported png"},
		"cut JPEG":        {asJPEG(noise(40, 40))[:20], "damaged or unsupported jpeg"},
		"too many bytes":  {make([]byte, maxLogoBytes+1), "limit is 10 MiB"},
		"too many pixels": {interlacedPNG(60000, 60000, 1), "60000 × 60000 pixels; the limit is 25 megapixels"},
		"invisible":       {asPNG(image.NewNRGBA(image.Rect(0, 0, 9, 9))), "would not show on paper"},
	} {
		if _, err := PrepareLogo(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
