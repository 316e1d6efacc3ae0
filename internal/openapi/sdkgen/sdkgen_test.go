package sdkgen_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/unavez/unavez/internal/openapi"
	"github.com/unavez/unavez/internal/openapi/sdkgen"
	"github.com/unavez/unavez/internal/testkit"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := sdkgen.Files(openapi.New())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(testkit.Root("sdk", name))
		if err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
			t.Errorf("sdk/%s is stale (%v); run: go generate ./internal/openapi", name, err)
		}
	}
}
