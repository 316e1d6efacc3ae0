// Package examples holds a valid request body for each type of comprobante.
package examples

import "embed"

// Bodies has one file for each type, named after its route: facturas.json.
//
//go:embed *.json
var Bodies embed.FS
