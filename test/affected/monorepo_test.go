//go:build unix

package affected_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// wantRun checks the affected tests, and wants the verdict's exit code and, for each test or bare command
// that ran, a word of its name.
func wantRun(t *testing.T, w *scenario.World, exit int, want ...string) {
	t.Helper()
	out := w.Belay(exit, "check", "--affected", "--explain", "--json")
	var ran []string
	for _, reason := range scenario.Decode[verdict.Result](t, out).Why {
		if ran = append(ran, reason.Tests...); len(reason.Tests) == 0 {
			ran = append(ran, reason.Check)
		}
	}
	lacks := func(word string) bool { return !strings.Contains(strings.Join(ran, " "), word) }
	if len(ran) != len(want) || slices.ContainsFunc(want, lacks) {
		t.Errorf("ran %q, want %q\n%s", ran, want, out)
	}
}

func scriptsIn(dirs ...string) testkit.Files {
	files := testkit.Files{"README.md": "# Shop\n"}
	for _, dir := range dirs {
		files[".belay/config.toml"] += "[checks." + dir + "]\ndir = \"" + dir + "\"\nrun = \"sh test.sh\"\n"
		files[dir+"/test.sh"], files[dir+"/code.sh"] = ". ./code.sh\n", "true\n"
	}
	return files
}

func TestAnEditSparesTheOtherChecks(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, scriptsIn("api", "shop", "web"), testkit.Files{"web/code.sh": ". ../api/code.sh\n"})
	w.Belay(0, "check")
	w.Write(testkit.Files{"shop/code.sh": "true # edited\n"})
	wantRun(t, w, 0, "shop")
	w.Write(testkit.Files{"README.md": "# The shop\n"})
	wantRun(t, w, 0)
	w.Write(testkit.Files{"api/code.sh": "false\n"})
	wantRun(t, w, 1, "api", "web")
}

func TestALinkLeadsIntoAnotherCheck(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, scriptsIn("api", "web"))
	if err := os.Symlink("../api/code.sh", filepath.Join(w.Dir, "web", "linked.sh")); err != nil {
		t.Fatal(err)
	}
	w.Commit(testkit.Files{"web/code.sh": ". ./linked.sh\n"})
	w.Belay(0, "check")
	w.Write(testkit.Files{"api/code.sh": "false\n"})
	wantRun(t, w, 1, "api", "web")
}

// Each check waits until the other has begun. The one that then finds the port taken fails.
func TestChecksRunSideBySideAndFailuresAlone(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const script = `cd "$MEETING"; echo NAME >>log; mkdir port; taken=$?; touch NAME
until [ "$(ls | grep -c '^check-')" = 2 ]; do sleep 0.05; done
[ $taken = 0 ] && rmdir port
`
	meeting := t.TempDir()
	w := scenario.NewWorld(t, scriptsIn("api", "web"), testkit.Files{
		"api/test.sh": strings.ReplaceAll(script, "NAME", "check-1"),
		"web/test.sh": strings.ReplaceAll(script, "NAME", "check-2"),
	})
	w.Env = append(w.Env, "MEETING="+meeting, "GOMAXPROCS=2")
	result := w.Expect("pass")
	if log, _ := os.ReadFile(filepath.Join(meeting, "log")); strings.Count(string(log), "\n") != 3 {
		t.Errorf("the runs were:\n%s%+v", log, result)
	}
}

func TestChecksThatDependOnEachOtherKeepTheirOrder(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	w := scenario.NewWorld(t, scriptsIn("api", "web"), testkit.Files{
		"api/test.sh": "sleep 0.5; echo first >>\"$LOG\"\n", "web/test.sh": ". ../api/code.sh; echo second >>\"$LOG\"\n",
	})
	w.Env = append(w.Env, "LOG="+log, "GOMAXPROCS=2")
	w.Belay(0, "check")
	if got, _ := os.ReadFile(log); string(got) != "first\nsecond\n" {
		t.Errorf("the runs were:\n%s", got)
	}
}

func TestALanguageIsSparedByAnEditInAnother(t *testing.T) {
	testkit.Need(t, "node", "npm")
	t.Parallel()
	w := scenario.NewWorld(t, testkit.Files{
		"go.mod": "module shop\n\ngo 1.21\n", "shop.go": "package shop\n\nconst Fee = 3\n",
		"shop_test.go":     "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) { _ = Fee }\n",
		"web/package.json": `{"scripts": {"test": "node --test"}}`,
		"web/cart.js":      "exports.size = 1\n",
		"web/cart.test.js": "require('node:test')('cart', () => require('node:assert').equal(require('./cart').size, 1))\n",
	})
	w.Belay(0, "check")
	w.Edit("shop.go", "3", "4")
	wantRun(t, w, 0, "TestFee")
	w.Edit("web/cart.js", "1", "2")
	wantRun(t, w, 1, "cart")
}

func TestAnEditSparesTheOtherCrates(t *testing.T) {
	testkit.Need(t, "cargo")
	t.Parallel()
	manifest := func(name string) string {
		return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n"
	}
	w := scenario.NewWorld(t, testkit.Files{
		".gitignore": "target\nCargo.lock\n", "README.md": "# Shop\n", "data/fee.txt": "3",
		"Cargo.toml":      "[workspace]\nresolver = \"2\"\nmembers = [\"tax\", \"cart\"]\n",
		"tax/Cargo.toml":  manifest("tax"),
		"tax/src/lib.rs":  "pub const RATE: u32 = 10;\n#[test]\nfn has_rate() { assert!(RATE > 0) }\n",
		"cart/Cargo.toml": manifest("cart") + "[dependencies]\ntax.path = \"../tax\"\n",
		"cart/src/lib.rs": "#[test]\nfn total() {\n    assert_eq!(tax::RATE, 10);\n" +
			"    assert_eq!(std::fs::read_to_string(\"../data/fee.txt\").unwrap(), \"3\");\n}\n",
	})
	w.Belay(0, "check")
	w.Write(testkit.Files{"README.md": "# The shop\n"})
	wantRun(t, w, 0)
	w.Write(testkit.Files{"data/fee.txt": "4"})
	wantRun(t, w, 1, "total")
	w.Write(testkit.Files{"data/fee.txt": "3"})
	w.Edit("tax/src/lib.rs", "= 10", "= 5")
	wantRun(t, w, 1, "total", "has_rate")
}

func TestAnInterruptEndsAllChecks(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const script = "echo $$ >>~/pids; exec sleep 300\n"
	w := scenario.NewWorld(t, scriptsIn("api", "web"), testkit.Files{"api/test.sh": script, "web/test.sh": script})
	w.Env = append(w.Env, "GOMAXPROCS=2")
	cmd := w.Command(w.Exe, "check")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var pids []string
	scenario.Eventually(t, "both checks began", func() bool {
		data, _ := os.ReadFile(filepath.Join(w.Home, "pids"))
		pids = strings.Fields(string(data))
		return len(pids) == 2
	})
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
	for _, word := range pids {
		pid, _ := strconv.Atoi(word)
		scenario.Eventually(t, "the check ended", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

func TestAnEditSparesTheOtherMavenModules(t *testing.T) {
	testkit.Need(t, "mvn")
	const jars = "/usr/share/maven-repo" // Debian's, so that no network is needed
	if _, err := os.Stat(jars + "/org/apache/maven/plugins/maven-surefire-plugin"); err != nil {
		testkit.Missing(t, jars)
	}
	t.Parallel()
	const head, parent = "<project><modelVersion>4.0.0</modelVersion>\n",
		"<groupId>g</groupId><artifactId>all</artifactId><version>1</version>"
	files := testkit.Files{
		".gitignore": "target\n", ".mvn/maven.config": "--offline\n-Dmaven.repo.local=" + jars + "\n",
		"pom.xml": head + parent + "<packaging>pom</packaging><properties><maven.compiler.source>8" +
			"</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>\n" +
			"<modules><module>tax</module><module>cart</module></modules>\n<dependencies><dependency><groupId>junit" +
			"</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies></project>",
	}
	for _, name := range []string{"tax", "cart"} {
		files[name+"/pom.xml"] = head + "<parent>" + parent + "</parent><artifactId>" + name + "</artifactId></project>"
		files[name+"/src/main/java/App.java"] = "class App { static int one() { return 1; } }\n"
		files[name+"/src/test/java/AppTest.java"] = "public class AppTest { @org.junit.Test public void " + name +
			"Works() { org.junit.Assert.assertEquals(1, App.one()); } }\n"
	}
	w := scenario.NewWorld(t, files)
	w.Belay(0, "check")
	w.Edit("cart/src/main/java/App.java", "return 1", "return 2 - 1")
	wantRun(t, w, 0, "cartWorks")
}
