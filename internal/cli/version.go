package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// version is set when a release is built. Otherwise Go's own record of the build is used.
var version string

type versionCommand struct{}

func (versionCommand) Run(terminal *console) error {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(info.Main.Version, built)
	}
	terminal.print("unavez %s %s %s/%s", cmp.Or(version, built), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
