package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/belay/belay/test/testkit"
)

func render(t *testing.T, source string) string {
	t.Helper()
	testkit.Need(t, "groff")
	groff := exec.Command("groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=1000n")
	var warnings strings.Builder
	groff.Stdin, groff.Stderr = strings.NewReader(source), &warnings
	out, err := groff.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("%v\n%s", err, &warnings)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestManPagesShowEveryCommandAndFlag(t *testing.T) {
	root := tree()
	pages := manPages(root)
	for _, top := range root.Commands() {
		shown := render(t, pages[pageName(top)])
		for _, cmd := range family(top) {
			wants := append(examples(cmd), usage(cmd))
			for _, o := range options(cmd) {
				wants = append(wants, o.form+" "+o.meaning)
			}
			for _, want := range wants {
				if !strings.Contains(shown, strings.Join(strings.Fields(want), " ")) {
					t.Errorf("%s lacks %q", pageName(top), want)
				}
			}
		}
	}
}

func TestHelpTextIsNotMarkup(t *testing.T) {
	const long = ".so x\n'br \\fB \"a\" `b` ~^ --c é."
	shown := render(t, commandPage(&cobra.Command{Use: `x "A B"`, Short: "Does", Long: long}))
	for _, want := range []string{`x "A B"`, strings.ReplaceAll(long, "\n", " ")} {
		if !strings.Contains(shown, want) {
			t.Errorf("missing %q in %q", want, shown)
		}
	}
}
