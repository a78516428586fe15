package rust

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/belay/belay/internal/check/footprint"
)

func pack(name, more string) string { return "[package]\nname = \"" + name + "\"\n" + more }

func workspace(more map[string]string) fstest.MapFS {
	all := map[string]string{
		"Cargo.toml": "[workspace]\nmembers = [\"crates/*\"]\n[workspace.dependencies]\ncore.path = \"crates/core\"\n",
		"README.md":  "", "data/rates.json": "",
		"crates/core/Cargo.toml": pack("core", "[dev-dependencies]\nkit = { path = \"../kit\" }"),
		"crates/core/src/lib.rs": "", "crates/core/tests/it.rs": "", "crates/core/README.md": "",
		"crates/app/Cargo.toml": pack("app", "[dependencies]\ncore.workspace = true"), "crates/app/src/main.rs": "",
		"crates/kit/Cargo.toml": pack("kit", ""), "crates/kit/src/lib.rs": "",
		"crates/solo/Cargo.toml": pack("solo", ""), "crates/solo/src/lib.rs": "",
	}
	maps.Copy(all, more)
	files := fstest.MapFS{}
	for name, content := range all {
		files[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return files
}

// running names the crates that run after a change of the file.
func running(t *testing.T, w *Workspace, file string) string {
	t.Helper()
	record := &footprint.Record{}
	for _, member := range w.Members {
		keys, starts := w.Uses(member)
		record.Add(footprint.Unit{ID: member.Name, Uses: record.Set(append(keys, w.Shared()...)...), Starts: starts})
	}
	touched, err := Trace(footprint.Change{Record: record, Files: []footprint.Changed{{Path: file}}})
	if err != nil {
		t.Fatal(err)
	}
	touched.Keys[footprint.Key{Path: file}] = file
	var names []string
	for _, u := range record.Units {
		isTouched := func(key footprint.Key) bool { return touched.Keys[key] != "" }
		if u.Starts != "" || slices.ContainsFunc(record.KeysOf(u.Uses), isTouched) {
			names = append(names, u.ID)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestWhichCratesRun(t *testing.T) {
	type files = map[string]string
	solo := func(code string) files { return files{"crates/solo/src/lib.rs": code} }
	const all, rates, kit = "app core kit solo", "data/rates.json", "crates/kit/src/lib.rs"
	for name, c := range map[string]struct {
		files         files
		changed, want string
	}{
		"a leaf":                {nil, "crates/app/src/main.rs", "app"},
		"a dependency":          {nil, "crates/core/src/new.rs", "app core"},
		"a dependency's tests":  {nil, "crates/core/tests/it.rs", "core"},
		"a dev-dependency":      {nil, kit, "core kit"},
		"a first build script":  {nil, "crates/core/build.rs", "app core"},
		"a page":                {nil, "crates/core/README.md", ""},
		"features":              {nil, "crates/solo/Cargo.toml", all},
		"a new member":          {nil, "crates/new/Cargo.toml", all},
		"the lock":              {nil, "Cargo.lock", all},
		"config":                {nil, ".cargo/config.toml", all},
		"an included page":      {solo(`#![doc = include_str!("../../../README.md")]`), "README.md", "solo"},
		"a file read":           {solo(`read("../../data/rates.json")`), rates, "solo"},
		"a file yet to come":    {solo(`read("../../data/new.json")`), "data/new.json", "solo"},
		"from the manifest":     {solo(`concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/rates.json")`), rates, "solo"},
		"a format":              {solo(`format!("{}/../../data/{name}.json", dir)`), rates, "solo"},
		"step by step":          {solo(`dir.join("..").join("kit")`), kit, "core kit solo"},
		"by parent":             {solo(`Path::new(env!("CARGO_MANIFEST_DIR")).parent()`), kit, "core kit solo"},
		"after an odd quote":    {solo(`let q = '"'; read("../../data/rates.json")`), rates, "solo"},
		"a module's neighbour":  {solo(`#[path = "../../kit/src/lib.rs"] mod k;`), "crates/kit/src/b.rs", "core kit solo"},
		"a link":                {files{"crates/solo/tests/d": "-> ../../../data"}, rates, "solo"},
		"a build script":        {files{"crates/core/build.rs": `read("../../data")`}, rates, "app core"},
		"another member's tool": {solo(`Command::cargo_bin("app")`), "crates/core/src/lib.rs", "app core solo"},
		"a program":             {solo(`Command::new("sh")`), "README.md", "solo"},
		"its own program":       {solo(`Command::new(env!("CARGO_BIN_EXE_solo"))`), "README.md", ""},
		"a parser of arguments": {solo(`use clap::Command; Command::new("x")`), "README.md", ""},
		"a build dependency for one system": {files{"crates/solo/Cargo.toml": "\ufeff" +
			pack("solo", "[target.'cfg(unix)'.build-dependencies]\r\nk.path = '../kit'\r\n")}, kit, "core kit solo"},
		"a patch": {files{"Cargo.toml": "[workspace]\nmembers = [\"crates/kit\", \"crates/solo\"]\n" +
			"[patch.crates-io]\nkit.path = \"crates/kit\""}, kit, "kit solo"},
		"a crate at the root": {files{"src/lib.rs": "", "Cargo.toml": pack("top", "[workspace]\nmembers = [\"crates/kit\"]")},
			kit, "kit"},
	} {
		if got := running(t, Load(workspace(c.files), "."), c.changed); got != c.want {
			t.Errorf("%s: %q run, want %q", name, got, c.want)
		}
	}
}

func TestADependencyOutsideCannotBeFollowed(t *testing.T) {
	outside := map[string]string{"crates/kit/Cargo.toml": pack("kit", "[dependencies]\nx.path = \"../../../x\"")}
	if w := Load(workspace(outside), "."); w != nil {
		t.Errorf("loaded %+v", w.Members)
	}
}

func FuzzSource(f *testing.F) {
	f.Add(`#[path = "../x.rs"] include_str!("a") Command::new( "{}/../{x}" ".."`)
	f.Fuzz(func(t *testing.T, code string) {
		w := Load(workspace(map[string]string{"crates/solo/src/lib.rs": code}), ".")
		if got := running(t, w, "crates/solo/src/lib.rs"); !strings.Contains(got, "solo") {
			t.Errorf("only %q run", got)
		}
	})
}
