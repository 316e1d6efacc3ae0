// Package sdk_test builds each SDK's package, installs it outside the checkout,
// and drives it against the real server.
package sdk_test

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/testkit"
)

// project is a folder that has an SDK installed, as a user's has.
type project struct {
	dir string
	env []string
	// program returns the command that runs a source file of the folder.
	program func(t *testing.T, file string) []string
}

var sdks = []struct {
	name, extension string
	install         func(*testing.T) *project
	// testTypes runs a type checker, where the language does not by itself.
	testTypes func(*testing.T, driver)
}{
	{"go", ".go", installGo, nil},
	{"typescript", ".mjs", installTypeScript, testTypeScriptTypes},
	{"python", ".py", installPython, testPythonTypes},
}

func (p *project) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), p.env...)
	return cmd
}

func (p *project) run(t *testing.T, args ...string) string {
	t.Helper()
	out, err := p.command(t, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// with returns the project with more variables.
func (p *project) with(env ...string) *project {
	return &project{p.dir, slices.Concat(p.env, env), p.program}
}

func (p *project) write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(p.dir, name)
	servertest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	servertest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return name
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	servertest.Must(t, err)
	return string(content)
}

// sources reads an SDK's files, which also makes go test see when they change.
func sources(t *testing.T, sdk string) map[string]string {
	t.Helper()
	files, root := map[string]string{}, testkit.Root("sdk", sdk)
	servertest.Must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			files[path] = readFile(t, filepath.Join(root, path))
		case path != "." && (path[0] == '.' || slices.Contains([]string{"node_modules", "dist", "__pycache__"}, entry.Name())):
			return fs.SkipDir
		}
		return nil
	}))
	return files
}

func copySources(t *testing.T, sdk string) *project {
	t.Helper()
	copied := &project{dir: t.TempDir()}
	for name, content := range sources(t, sdk) {
		copied.write(t, name, content)
	}
	return copied
}

// installGo serves the module from a proxy in a folder, and fetches it with go get.
func installGo(t *testing.T) *project {
	const module, version = "github.com/unavez/unavez/sdk/go", "v0.1.0"
	files, proxy := sources(t, "go"), &project{dir: t.TempDir()}
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		entry, err := writer.Create(module + "@" + version + "/" + name)
		servertest.Must(t, err)
		_, err = entry.Write([]byte(content))
		servertest.Must(t, err)
	}
	servertest.Must(t, writer.Close())
	for extension, content := range map[string]string{".zip": archive.String(), ".mod": files["go.mod"], ".info": `{"Version":"` + version + `"}`} {
		proxy.write(t, module+"/@v/"+version+extension, content)
	}
	p := &project{dir: t.TempDir(), env: []string{
		"GOPROXY=file:///" + strings.TrimPrefix(filepath.ToSlash(proxy.dir), "/"), "GOPRIVATE=", "GONOPROXY=none", "GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw", "GOWORK=off",
	}}
	p.write(t, "go.mod", "module shop\n\ngo 1.24\n")
	p.run(t, testkit.Program(t, "go"), "get", module+"@"+version)
	p.program = func(t *testing.T, file string) []string {
		binary := filepath.Join(p.dir, file+".exe")
		p.run(t, "go", "build", "-o", binary, file)
		return []string{binary}
	}
	return p
}

func installTypeScript(t *testing.T) *project {
	npm, tools := testkit.Program(t, "npm"), testkit.Root("sdk", "typescript", "node_modules")
	if _, err := os.Stat(tools); err != nil {
		testkit.Missing(t, "the TypeScript compiler is not installed: run npm ci in sdk/typescript")
	}
	source := copySources(t, "typescript")
	servertest.Must(t, os.Symlink(tools, filepath.Join(source.dir, "node_modules")))
	p := &project{dir: t.TempDir(), program: func(_ *testing.T, file string) []string { return []string{"node", file} }}
	source.run(t, npm, "pack", "--offline", "--pack-destination", p.dir)
	p.write(t, "package.json", `{"private":true}`)
	p.run(t, npm, "install", "--offline", "--no-audit", "./"+only(t, p.dir, "*.tgz"))
	return p
}

// pythonTool prefers what .ci/sdk installed to what is on PATH.
func pythonTool(t *testing.T, name string) string {
	if path, err := exec.LookPath(filepath.Join(cmp.Or(os.Getenv("UNAVEZ_TOOLS"), testkit.Root(".ci", "tools")), "python", "bin", name)); err == nil {
		return path
	}
	return testkit.Program(t, name)
}

func installPython(t *testing.T) *project {
	python, source := pythonTool(t, "python3"), copySources(t, "python")
	if source.command(t, python, "-c", "import build, hatchling, pip, sys; assert sys.version_info >= (3, 10)").Run() != nil {
		testkit.Missing(t, "Python 3.10 or later with build, hatchling and pip is not installed: run .ci/sdk")
	}
	p := &project{dir: t.TempDir(), program: func(_ *testing.T, file string) []string { return []string{python, "-W", "error", file} }}
	source.run(t, python, "-m", "build", "--wheel", "--no-isolation", "--outdir", p.dir)
	site := t.TempDir()
	p.run(t, python, "-m", "pip", "install", "--no-index", "--disable-pip-version-check", "--no-compile", "--target", site, only(t, p.dir, "*.whl"))
	only(t, site, "unavez/py.typed")
	return p.with("PYTHONPATH=" + site)
}

func only(t *testing.T, dir, pattern string) string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(dir), pattern)
	if err != nil || len(found) != 1 {
		t.Fatalf("want one %s, found %q (%v)", pattern, found, err)
	}
	return found[0]
}
