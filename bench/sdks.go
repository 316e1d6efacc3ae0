package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/unavez/unavez/internal/testkit"
)

// sdks has each SDK's driver, in bench/sdk, create facturas one at a time and many at once.
func (b *bench) sdks(on engine) {
	body, goDriver := filepath.Join(b.dir, "factura.json"), filepath.Join(b.dir, "sdk-go")
	must(os.WriteFile(body, sale(0).body(usual.lines), 0o600))
	for _, sdk := range []struct {
		name       string
		setUp, run []string
	}{
		{"Go", []string{"go", "-C", "bench/sdk/go", "build", "-o", goDriver, "."}, []string{goDriver}},
		{"TypeScript", []string{"sh", "-c", "cd sdk/typescript && npm ci && npm run build"}, []string{"node", "bench/sdk/facturas.mjs"}},
		{"Python", []string{"python3", "--version"}, []string{"python3", "bench/sdk/facturas.py"}},
	} {
		if _, err := b.program(nil, sdk.setUp); err != nil {
			fmt.Printf("| %s | not measured | | %q failed |\n", sdk.name, strings.Join(sdk.setUp, " "))
			continue
		}
		for _, atOnce := range []int{1, connections} {
			b.withRig(on, 1, func(r *rig) {
				count := int(b.span.Seconds() * 1000)
				env := []string{"UNAVEZ_URL=" + r.server.URL, "UNAVEZ_API_KEY=" + r.secrets[0], "PYTHONPATH=sdk/python/src"}
				seconds := get(b.program(env, append(sdk.run, strconv.Itoa(count), strconv.Itoa(atOnce), body)))
				report(fmt.Sprintf("%s, %d at a time", sdk.name, atOnce), float64(count)/get(strconv.ParseFloat(seconds, 64)), "/s", target{})
			})
		}
	}
}

func (b *bench) program(env, line []string) (string, error) {
	command := exec.CommandContext(b.ctx, line[0], line[1:]...)
	command.Dir, command.Env = testkit.Root(), append(os.Environ(), env...)
	out, err := command.Output()
	return strings.TrimSpace(string(out)), err
}
