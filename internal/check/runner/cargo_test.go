package runner

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

func crate(name string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
}

func cargoWorkspace() testkit.Files {
	return testkit.Files{
		"rs/Cargo.toml":   "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \"b\"]\n",
		"rs/Makefile":     "test:\n\tcargo test -q >/dev/null 2>&1\n",
		"rs/a/Cargo.toml": crate("my-a"),
		"rs/a/src/lib.rs": "/// ```\n/// assert_eq!(my_a::one(), 2);\n/// ```\npub fn one() -> i32 { 1 }\n#[test]\n" +
			"#[ignore = \"slow\"]\nfn later() {}\n#[test]\n#[should_panic]\nfn panics() { panic!() }\n",
		"rs/a/tests/the-api.rs": "#[test]\nfn same() {\n    println!(\"test fake ... ok\");\n" +
			"    assert_eq!(my_a::one(), 2, \"not two\");\n}\n#[test]\nfn same_too() {}\n",
		"rs/b/Cargo.toml":       crate("b"),
		"rs/b/tests/the-api.rs": "#[test]\nfn same() {}\n",
		"rs/b/src/main.rs":      "fn main() {}\n",
	}
}

func TestCargoDetection(t *testing.T) {
	wantDetected(t, testkit.Files{
		"Cargo.toml": "[workspace]\nmembers = [\"in\"]\nexclude = [\"out\"]\n", "in/Cargo.toml": crate("in"),
		"in/src/lib.rs":  "#[test]",
		"out/Cargo.toml": crate("out"), "out/tests/a.rs": "",
	}, "cargo: cargo test --workspace", "out:cargo: cargo test")
	wantDetected(t, testkit.Files{"Cargo.toml": crate("untested"), "src/main.rs": "fn main() {}"})
}

func TestCargo(t *testing.T) {
	p := newToolProject(t, cargoWorkspace(), "cargo", "make")
	want := []string{
		"skipped rs/a/src/lib.rs | later", "passed rs/a/src/lib.rs | panics",
		"failed rs/a/tests/the-api.rs | same @rs/a/tests/the-api.rs:4", "passed rs/a/tests/the-api.rs | same_too",
		"passed rs/b/tests/the-api.rs | same", "failed my_a (doc) | a/src/lib.rs - one @rs/a/src/lib.rs:1",
	}
	res := p.run("")
	p.want(res, want...)
	p.want(p.run("CARGO_TERM_COLOR=always RUST_TEST_THREADS=1 make test"), want...)
	p.wantRerun(res, "same", "not two")
	p.wantRerun(res, "a/src/lib.rs - one", "left: 1")

	p.Write(testkit.Files{"rs/b/tests/the-api.rs": "#[test]\nfn exits() { std::process::exit(0) }\n"})
	p.want(p.run("cargo test -p b -- --test-threads=1"), "failed rs/b/tests/the-api.rs | exits @:0",
		"cut rs/b/tests/the-api.rs", "cut")
	p.want(p.run("cargo test -p b -- --test-threads=2"), "cut rs/b/tests/the-api.rs", "cut")
	p.Edit("rs/a/src/lib.rs", "{ 1 }", "{ nope }")
	p.want(p.run(""), "broken  @rs/a/src/lib.rs:4", "cut")
	if res := p.run("cargo fmt --version || true"); res.Expected {
		t.Error("a command that runs no test is expected to give results")
	}
}

func TestNextest(t *testing.T) {
	p := newToolProject(t, cargoWorkspace(), "cargo", "cargo-nextest")
	want := []string{"passed my-a | panics", "failed my-a::the-api | same @rs/a/tests/the-api.rs:4",
		"passed my-a::the-api | same_too", "passed b::the-api | same"}
	res := p.run("cargo nextest run")
	p.want(res, want...)
	p.wantRerun(res, "same", "not two")
	p.Write(testkit.Files{"rs/.config/nextest.toml": "[profile.ci.junit]\npath = \"own.xml\"\n"})
	p.want(p.run("cargo nextest run --profile ci"), want...)
	p.Edit("rs/a/src/lib.rs", "{ 1 }", "{ nope }")
	p.want(p.run("cargo nextest run --profile ci"), "broken  @rs/a/src/lib.rs:4", "cut")
}

func TestCargoCopyIgnoresSharedTarget(t *testing.T) {
	p := newToolProject(t, testkit.Files{"Cargo.toml": crate("c"), "src/lib.rs": "#[test]\nfn new() {}\n"}, "cargo")
	p.Env = append(p.Env, "CARGO_TARGET_DIR="+t.TempDir())
	p.want(p.run(""), "passed src/lib.rs | new")

	older := testkit.NewRepo(t)
	older.Write(testkit.Files{"Cargo.toml": crate("c"), "src/lib.rs": "#[test]\nfn old() {}\n"})
	if err := os.Chtimes(filepath.Join(older.Dir, "src/lib.rs"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	res, err := Run(t.Context(), p.check, Options{Root: older.Dir, Origin: p.Dir, Temp: t.TempDir(), Env: p.Env})
	if err != nil {
		t.Fatal(err)
	}
	p.want(res, "passed src/lib.rs | old")
}
