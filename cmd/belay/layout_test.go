package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal/, from the faces down to the ground. A
// package imports only from its own folder and from lines below its own.
var layers = []string{
	"cli",
	"mcp web tui",
	"mind",
	"statusline session migrate",
	"overview",
	"setup demo archive promote team",
	"drive",
	"work embed",
	"activity stats rule judge notes show",
	"verdict task guard advice handover memory",
	"approval project",
	"events gate host scratch testrun",
	"git config journal",
	"lang",
	"store",
	"proc secret",
	"text warm",
}

func TestImportsPointDown(t *testing.T) {
	const internal = "github.com/belay/belay/internal/"
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	place := func(pkg string) (folder string, layer int) {
		folder, _, _ = strings.Cut(strings.TrimPrefix(pkg, internal), "/")
		layer = slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), folder) })
		if layer < 0 {
			t.Fatalf("%s has no layer", pkg)
		}
		return folder, layer
	}
	edges := 0
	for line := range strings.Lines(string(out)) {
		packages := strings.Fields(line)
		if !strings.HasPrefix(packages[0], internal) {
			continue
		}
		from, above := place(packages[0])
		for _, imported := range packages[1:] {
			if strings.HasPrefix(imported, internal) {
				edges++
				if to, below := place(imported); to != from && below <= above {
					t.Errorf("%s imports %s", packages[0], imported)
				}
			}
		}
	}
	if edges == 0 {
		t.Fatal("found no imports")
	}
}
