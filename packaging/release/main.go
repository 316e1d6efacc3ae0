// Command release builds an archive of a static unavez for each system into dist/.
// Run it from the repository's root: go run ./packaging/release v1.0.0
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var systems = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./packaging/release VERSION [SYSTEM/ARCH ...]")
	}
	if len(os.Args) > 2 {
		systems = os.Args[2:]
	}
	var sums bytes.Buffer
	for _, system := range systems {
		name, archive, err := release(os.Args[1], system)
		if err == nil {
			err = save(name, archive)
		}
		if err != nil {
			log.Fatalf("%s: %v", system, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	if err := save("SHA256SUMS", sums.Bytes()); err != nil {
		log.Fatal(err)
	}
}

func save(name string, content []byte) error {
	path := filepath.Join("dist", name)
	fmt.Println(path)
	return errors.Join(os.MkdirAll("dist", 0o755), os.WriteFile(path, content, 0o644))
}

func release(version, system string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "unavez-release-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	goos, goarch, _ := strings.Cut(system, "/")
	name = strings.Join([]string{"unavez", version, goos, goarch}, "-")
	folder := filepath.Join(stage, name)
	goCommand := func(args ...string) ([]byte, error) {
		command := exec.Command("go", append(args, "./cmd/unavez")...)
		command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
		return command.Output()
	}
	if _, err := goCommand("build", "-trimpath", "-o", folder+string(filepath.Separator),
		"-ldflags", "-s -w -X github.com/unavez/unavez/internal/cli.version="+version); err != nil {
		return "", nil, err
	}
	modules, err := goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}")
	if err := errors.Join(err, addManual(folder), addLicences(folder, string(modules))); err != nil {
		return "", nil, err
	}

	var out bytes.Buffer
	if goos == "windows" {
		zipped := zip.NewWriter(&out)
		err = errors.Join(zipped.AddFS(os.DirFS(stage)), zipped.Close())
		return name + ".zip", out.Bytes(), err
	}
	err = writeTarball(&out, stage)
	return name + ".tar.gz", out.Bytes(), err
}

func writeTarball(out io.Writer, dir string) error {
	compressed := gzip.NewWriter(out)
	tarred := tar.NewWriter(compressed)
	return errors.Join(tarred.AddFS(os.DirFS(dir)), tarred.Close(), compressed.Close())
}

func addManual(folder string) error {
	err := os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs"))
	examples, _ := filepath.Glob("examples/*.json")
	sdks, _ := filepath.Glob("sdk/*/README.md")
	others := []string{"README.md", "CHANGELOG.md", "LICENSE", "packaging/unavez.service", "sdk/README.md", "internal/comprobante/catalog.csv"}
	for _, file := range slices.Concat(examples, sdks, others) {
		err = errors.Join(err, copyFile(file, filepath.Join(folder, file)))
	}
	return err
}

var licence = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// addLicences copies the licence of each module in the binary, as most of them require.
func addLicences(folder, modules string) (err error) {
	lines := strings.Split(strings.TrimSpace(modules), "\n")
	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		module, dir, found := strings.Cut(line, " ")
		if !found {
			continue
		}
		files, readErr := os.ReadDir(dir)
		err = errors.Join(err, readErr)
		for _, file := range files {
			if !file.IsDir() && licence.MatchString(file.Name()) {
				err = errors.Join(err, copyFile(filepath.Join(dir, file.Name()), filepath.Join(folder, "licenses", module, file.Name())))
			}
		}
	}
	return err
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, content, 0o644))
}
