// Command gen writes the SDKs' generated files under the folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/unavez/unavez/internal/openapi"
	"github.com/unavez/unavez/internal/openapi/sdkgen"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen SDK_FOLDER")
	}
	files, err := sdkgen.Files(openapi.New())
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
