package runner

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/text"
)

// A cargoRun gathers the results of one start of cargo.
type cargoRun struct {
	r         *run
	in        invocation
	workspace string // the folder to which cargo's paths are relative
	stream    report.CargoStream
	selectors map[string]string // by suite: the options that run only that binary
	errors    buildLog
	crates    *crateRun // nil if no footprints are recorded
}

func newCargoRun(r *run, in invocation) *cargoRun {
	c := &cargoRun{r: r, in: in, selectors: map[string]string{}}
	c.stream.Suite = c.suite
	start := in.dir
	if manifest := in.option("--manifest-path"); manifest != "" {
		start = filepath.Dir(in.resolve(manifest))
	}
	for _, dir := range upwards(start, r.opts.Root) {
		m := cargoManifestIn(dir)
		if m.Workspace != nil && (c.workspace == "" || !slices.ContainsFunc(m.Workspace.Exclude, func(name string) bool {
			return within(path.Clean(name), relativeTo(dir, c.workspace))
		})) {
			c.workspace = dir
			break
		}
		if c.workspace == "" && m.Package.Name != "" {
			c.workspace = dir
		}
	}
	c.workspace = cmp.Or(c.workspace, start)
	return c
}

func cargoManifestIn(dir string) cargoManifest {
	return parseCargoManifest(readText(filepath.Join(dir, "Cargo.toml")))
}

func (c *cargoRun) line(line []byte) []byte {
	if len(c.errors) > 0 || bytes.Contains(line, []byte("error")) {
		if plain := text.Plain(string(line)); len(c.errors) > 0 || strings.HasPrefix(plain, "error") {
			c.errors.add(plain)
		}
	}
	return c.stream.Line(line)
}

// suite names a test binary after its root source file. Cargo prints that
// relative to the package, which it does not name; the binary's list of
// dependencies has it relative to the workspace.
func (c *cargoRun) suite(binary, source string) string {
	if source == "doc" {
		suite := binary + " (doc)"
		c.selectors[suite] = "--workspace --doc"
		c.crates.ownDocTests(suite, binary)
		return suite
	}
	file := filepath.Join(c.workspace, source)
	depInfo, _ := os.ReadFile(strings.TrimSuffix(c.in.resolve(binary), ".exe") + ".d")
	if _, sources, ok := strings.Cut(string(depInfo), ": "); ok {
		if words := strings.Fields(strings.ReplaceAll(sources, `\ `, "\x00")); len(words) > 0 {
			file = invocation{dir: c.workspace}.resolve(strings.ReplaceAll(words[0], "\x00", " "))
		}
	}
	selector := []string{"--workspace"}
	for _, dir := range upwards(filepath.Dir(file), c.workspace) {
		if name := cargoManifestIn(dir).Package.Name; name != "" {
			selector = []string{"-p", name}
			break
		}
	}
	target := report.CargoTarget(binary)
	// A binary's name has underscores where the target's has hyphens.
	for part := range strings.SplitSeq(strings.TrimSuffix(source, ".rs"), "/") {
		if strings.ReplaceAll(part, "-", "_") == target {
			target = part
		}
	}
	switch {
	case source == "src/lib.rs":
		selector = append(selector, "--lib")
	case strings.HasPrefix(source, "tests/"):
		selector = append(selector, "--test", target)
	default:
		selector = append(selector, "--all-targets")
	}
	suite := c.r.relative(c.workspace, file)
	c.selectors[suite] = shellLine(selector...)
	if len(depInfo) > 0 {
		c.crates.ownBinary(suite, source)
	}
	return suite
}

// features returns the invocation's options that decide which tests exist.
func (c *cargoRun) features() (options string) {
	for _, flag := range []string{"--all-features", "--no-default-features", "--release"} {
		if slices.Contains(c.in.args, flag) {
			options += flag + " "
		}
	}
	if features := cmp.Or(c.in.option("--features"), c.in.option("-F")); features != "" {
		options += shellLine("--features", features) + " "
	}
	return options
}

func (c *cargoRun) collect() {
	c.r.expect()
	rep := c.stream.Report()
	if rep == nil {
		if line := c.errors.with("failed to download", "failed to get `", "failed to load source", "offline mode",
			"--offline"); line != "" {
			c.r.unrunnable("cargo cannot get the dependencies (%s): run `cargo fetch`", c.errors[0])
		} else if line := c.errors.with("no such command", "rustup could not", "is not installed"); line != "" {
			c.r.unrunnable("%s: install it", line)
		} else if len(c.errors) > 0 {
			c.r.add("cargo", c.workspace, c.errors.failure())
		}
		return
	}
	features := c.features()
	for suite, selector := range c.selectors {
		c.selectors[suite] = features + selector
	}
	for i := range rep.Tests {
		t := &rep.Tests[i]
		t.ID = cmp.Or(c.selectors[t.Suite], "--workspace")
	}
	c.crates.record(rep)
	c.r.add("cargo", c.workspace, rep)
}

// collectNextest reads nextest's report, and says whether tests started. A
// project's own choice of a path for it wins over belay's.
func (c *cargoRun) collectNextest(log []byte) bool {
	files := c.r.fresh(c.in.folder, "junit.xml")
	if len(files) == 0 {
		files = c.r.fresh(c.workspace, "target/nextest/**/*.xml")
	}
	if len(files) == 0 {
		c.r.expect()
		return bytes.Contains(log, []byte("Nextest run ID"))
	}
	selector := c.features() + "--workspace"
	for _, file := range files {
		rep := c.r.read(file)
		if rep == nil {
			continue
		}
		for i := range rep.Tests {
			t := &rep.Tests[i]
			if t.ID = selector; t.Status == report.Failed {
				report.ExplainPanic(t, t.Message)
			}
		}
		if bytes.Contains(log, []byte("not run due to")) {
			rep.Cut = append(rep.Cut, "")
		}
		c.crates.recordNextest(rep)
		c.r.add("nextest", c.workspace, rep)
	}
	return true
}
