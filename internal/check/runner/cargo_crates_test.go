package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/test/testkit"
)

// The test of my-app passes only with a feature that the crate loud asks for.
func unifiedWorkspace() testkit.Files {
	return testkit.Files{
		"Cargo.toml":       "[workspace]\nresolver = \"2\"\nmembers = [\"app\", \"loud\"]\n",
		"voice/Cargo.toml": crate("voice") + "[features]\nloud = []\n",
		"voice/src/lib.rs": "pub const LOUD: bool = cfg!(feature = \"loud\");\n",
		"loud/Cargo.toml":  crate("loud") + "[dependencies]\nvoice = { path = \"../voice\", features = [\"loud\"] }\n",
		"loud/src/lib.rs":  "/// ```\n/// assert!(true);\n/// ```\npub fn f() {}\n#[test]\nfn unit() {}\n",
		"app/Cargo.toml":   crate("my-app") + "[dependencies]\nvoice.path = \"../voice\"\n",
		"app/src/lib.rs":   "/// ```\n/// assert!(voice::LOUD);\n/// ```\npub fn f() {}\n",
		"app/tests/it.rs":  "#[test]\nfn unified() { assert!(voice::LOUD) }\n",
	}
}

func TestLeavingOutCratesKeepsTheBuild(t *testing.T) {
	for command, want := range map[string][]string{
		"cargo test --workspace":        {"passed app/tests/it.rs | unified", "passed my_app (doc) | app/src/lib.rs - f"},
		"cargo nextest run --workspace": {"passed my-app::it | unified"},
	} {
		t.Run(command, func(t *testing.T) {
			programs := []string{"cargo"}
			if strings.Contains(command, "nextest") {
				programs = append(programs, "cargo-nextest")
			}
			p := newToolProject(t, unifiedWorkspace(), programs...)
			whole := p.run(command)
			if record := whole.Footprints; len(record.Units) != 4 || record.Unfollowed != "" {
				t.Fatalf("record = %+v\n%s", record, whole.Output)
			}
			without := func(skip ...string) Result {
				res, err := Run(t.Context(), Check{Dir: ".", Command: command}, Options{Root: p.Dir, Env: p.Env,
					Temp: t.TempDir() + "/it's 임시", Select: &footprint.Selection{Skip: skip}})
				wentWell := err == nil && res.Exit == 0 && res.Reported && res.Footprints.Unfollowed == ""
				if !wentWell || !slices.Equal(res.Left, skip) || strings.Contains(res.Output, "Compiling") {
					t.Errorf("without %v: %v, %+v", skip, err, res)
				}
				return res
			}
			res := without("crate loud", "crate voice")
			p.want(res, want...)
			if res.Tests[0].Unit != "crate my-app" || res.Footprints.Unit("crate loud") != nil {
				t.Errorf("tests %+v, units %+v", res.Tests, res.Footprints.Units)
			}
			p.want(without("crate my-app", "crate loud", "crate voice"))
		})
	}
}

func TestCargoWithItsOwnRunnerRecordsNothing(t *testing.T) {
	p := newToolProject(t, testkit.Files{"Cargo.toml": crate("c"), "src/lib.rs": "#[test]\nfn a() {}\n",
		".cargo/config.toml": "[target.'cfg(all())']\nrunner = \"env\"\n"}, "cargo")
	res := p.run("")
	if p.want(res, "passed src/lib.rs | a"); len(res.Footprints.Units) > 0 {
		t.Errorf("units = %+v", res.Footprints.Units)
	}
}
