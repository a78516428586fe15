package runner

import (
	"strings"
	"testing"
)

func wantSorted(t *testing.T, is func(string) bool, yes, no string) {
	t.Helper()
	for want, files := range map[bool]string{true: yes, false: no} {
		for file := range strings.FieldsSeq(files) {
			if is(file) != want {
				t.Errorf("%s: got %v", file, !want)
			}
		}
	}
}

func TestIsTestSide(t *testing.T) {
	checks := []Check{
		{Dir: ".", Command: "make test && ./scripts/ci.sh && python3 -m mypy shop.py && node --check app.js"},
		{Dir: "web", Command: "cd tools && A=1 bash -e 'all.sh'"},
	}
	wantSorted(t, func(file string) bool { return IsTestSide(file, checks, []string{"qa/", "*.case"}) },
		`a_test.go pkg/testdata/in.txt test_a.py a/conftest.py tests/helpers.py app/tests.py pytest.ini src/a.test.tsx
		a.spec.js src/__tests__/a.js __snapshots__/a.snap jest.config.ts .mocharc.yml tests/it.rs src/tests.rs
		src/test/java/A.java src/integrationTest/kotlin/A.kt Shop.Tests/A.cs Shop/CartTests.cs spec/support/a.rb
		.rspec CartTest.php phpunit.xml.dist fixtures/a.json out.golden Makefile scripts/ci.sh web/tools/all.sh
		qa/x/y.txt a/b.case testing/helpers.py expected.json a/out.expected a.expected.txt`,
		`contest.py latest.go attest.js src/main/java/a/testing/A.java src/main/java/a/test/A.java src/main/java/LoadTest.java
		Contest.cs ABTest.php spec/spec.go docs/spec/api.md src/spec/parse.ts fixtures/match.py testing.py testimonials/a.js
		numpy/testing/utils.py expected.py expected.hpp shop.py app.js web/Makefile ci.sh package.json src/lib.rs`)
}

func TestIsInert(t *testing.T) {
	wantSorted(t, IsInert, "README.md a/README LICENSE-MIT docs/a.md docs/a.png .belay/config.toml NOTES.md",
		"testdata/README.md docs/conf.py license.go src/prompt.md requirements.txt CMakeLists.txt bin/notice")
}

func TestIsManifest(t *testing.T) {
	wantSorted(t, IsManifest, "web/package.json uv.lock requirements-dev.txt requirements/base.txt Gemfile "+
		"composer.lock", "go.mod Cargo.toml pom.xml notes.txt")
}
