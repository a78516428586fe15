package runner

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// Each layout takes a value for its code and one for its tests.
func mixedFiles() map[string]string {
	return map[string]string{
		"lib.rs": "// #[cfg(test)] mod no {\nfn f<'a>(s: &'a str) -> char { let _ = r#\"}\"#; '}' }\n#[cfg(not(test))]\n" +
			"const N: u8 = %[1]d;\n" +
			"#[cfg(test)]\nuse a::{b, c%[2]d};\n#[test]\n#[ignore]\nfn loose() { %[2]d; }\n" +
			"#[cfg(test)]\nmod tests {\n  /* } /* } */ */ #[test]\n  fn a() { assert_eq!(\"}\", %[2]d); }\n}\n" +
			"fn after() { %[1]d; }\n",
		"pyproject.toml": "\ufeff[project]\r\nversion = \"%d\"\r\n\r\n[tool.pytest.ini_options] # ours\r\n" +
			"addopts = \"-k %d\"\r\n\r\n[tool.ruff]\r\n",
		"setup.cfg": "[metadata]\nversion = %d\n[tool:pytest]\naddopts = -k %d\n",
		"package.json": `{"exports":{"z":"%d","a":"a"},"jest":{"bail":%[2]d},` +
			`"scripts":{"build":"tsc %[1]d","test":"jest %[2]d"}}` + "\n",
	}
}

func TestGraftTakesCodeFromCurrentAndTestsFromBase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for file, layout := range mixedFiles() {
		for range 50 {
			oldCode, oldTests, code, tests := random.IntN(2), random.IntN(2), random.IntN(2), random.IntN(2)
			got, ok := Graft(file, fmt.Appendf(nil, layout, oldCode, oldTests), fmt.Appendf(nil, layout, code, tests))
			if want := fmt.Sprintf(layout, code, oldTests); !ok || string(got) != want {
				t.Fatalf("%s: got %v\n%s\nwant\n%s", file, ok, got, want)
			}
		}
	}
}

func TestGraftOfAddedAndRemovedTests(t *testing.T) {
	const module = "#[cfg(test)]\nmod tests {}"
	for _, tc := range []struct{ file, base, current, want string }{
		{"a.rs", "fn a() {}\n", "fn a() {}\n\n" + module + "\n", "fn a() {}\n"},
		{"a.rs", "fn a() {}\n" + module, "fn b() {}\n", "fn b() {}\n\n" + module + "\n"},
		{"package.json", `{"name": "a"}`, `{"name":"a","scripts":{"test":"true"}}`, `{"name": "a"}`},
		{"a.rs", "fn a() {}", "fn b() {}", ""},
		{"package.json", "{}", "{", ""},
		{"a.go", "a", "b", ""},
	} {
		if got, ok := Graft(tc.file, []byte(tc.base), []byte(tc.current)); string(got) != tc.want || ok != (tc.want != "") {
			t.Errorf("%+v: got %q, %v", tc, got, ok)
		}
	}
}

func FuzzGraft(f *testing.F) {
	for _, layout := range mixedFiles() {
		f.Add(fmt.Appendf(nil, layout, 1, 2), fmt.Appendf(nil, layout, 3, 4))
	}
	f.Fuzz(func(t *testing.T, base, current []byte) {
		for file := range mixedFiles() {
			Graft(file, base, current)
			if got, ok := Graft(file, current, current); ok && string(got) != string(current) {
				t.Errorf("%s changed when grafted onto itself", file)
			}
		}
	})
}
