package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
)

// Cargo starts test binaries and rustdoc through these links to belay, which let only the wanted crates
// pass. A shell script would lose variables such as CARGO_BIN_EXE_my-app and the path to libraries.
const (
	testGate    = "belay-cargo-test"
	rustdocGate = "belay-cargo-rustdoc"
	gateList    = "left"
)

// Dispatching here lets every program that links runner be its own gate, test binaries included.
func init() {
	if len(os.Args) < 2 {
		return
	}
	switch folder, name := filepath.Split(os.Args[0]); name {
	case testGate:
		os.Exit(passGate(folder, os.Args[1:]))
	case rustdocGate:
		os.Exit(passGate(folder, append([]string{lookPath("rustdoc", os.Environ())}, os.Args[1:]...)))
	}
}

// passGate becomes argv, unless the crate is left out.
func passGate(folder string, argv []string) (exit int) {
	left, err := os.ReadFile(filepath.Join(folder, gateList))
	if err == nil && slices.Contains(strings.Fields(string(left)), os.Getenv("CARGO_PKG_NAME")) {
		return 0
	}
	if err == nil {
		err = syscall.Exec(argv[0], argv, os.Environ())
	}
	fmt.Fprintf(os.Stderr, "belay: cannot start %s: %v\n", argv[0], err)
	return 126
}

// gateOptions returns the options by which cargo test leaves the crates out. Unlike variables, they
// do not reach a cargo that a test starts.
func (c *crateRun) gateOptions() ([]string, error) {
	if c == nil || len(c.left) == 0 {
		return nil, nil
	}
	test, rustdoc := c.r.temp("gate", testGate), c.r.temp("gate", rustdocGate)
	settings := map[string]any{"target": map[string]any{"cfg(all())": map[string]any{"runner": []string{test}}}}
	if lookPath("rustdoc", c.r.env) != "" {
		settings["build"] = map[string]any{"rustdoc": rustdoc}
	}
	content, err := toml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	config, configErr := c.r.write("gate/config.toml", string(content))
	_, listErr := c.r.write("gate/"+gateList, strings.Join(c.leftNames(), "\n"))
	self, selfErr := os.Executable()
	return []string{"--config", config},
		errors.Join(configErr, listErr, selfErr, os.Symlink(self, test), os.Symlink(self, rustdoc))
}
