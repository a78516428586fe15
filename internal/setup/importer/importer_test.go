package importer

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/task"
)

func TestArchivesAreBounded(t *testing.T) {
	pack := func(headers ...tar.Header) *bytes.Buffer {
		var packed bytes.Buffer
		zipped := gzip.NewWriter(&packed)
		w := tar.NewWriter(zipped)
		for _, h := range headers {
			if err := w.WriteHeader(&h); err != nil {
				t.Fatal(err)
			}
		}
		_ = w.Close() // an entry may declare more than it holds
		if err := zipped.Close(); err != nil {
			t.Fatal(err)
		}
		return &packed
	}
	bad := pack(tar.Header{Name: "../rules/a.json"}, tar.Header{Name: "/rules/a.json"},
		tar.Header{Name: "rules/b.json", Typeflag: tar.TypeSymlink, Linkname: "a"})
	if _, err := unpack("a", bytes.NewReader(bad.Bytes()[:bad.Len()-4])); err == nil {
		t.Error("a cut archive was read")
	}
	if s, err := unpack("a", bad); err != nil || len(s.files) != 3 || len(s.byName) != 0 {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := unpack("a", pack(tar.Header{Name: "big", Size: 1 << 40})); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	s, err := walk("a", fstest.MapFS{"plan.md": {Mode: fs.ModeSymlink, Data: []byte("b")}, "b": {}})
	if err != nil || s.file("plan.md") != nil || s.files[1].Why != notPlain {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestOnlyEquivalentPatternsConvert(t *testing.T) {
	for _, c := range []struct {
		hook, kind, pattern string
		converts            bool
	}{
		{"PostToolUse", "pattern_match", `console\.(log|debug)\(\w+`, true},
		{"PostToolUse", "pattern_match", `foo(?!bar)`, false},
		{"PostToolUse", "pattern_match", `.*`, false},
		{"PreToolUse", "tool_arg_regex", `\bnpm\s+install\b`, true},
		{"PreToolUse", "tool_arg_regex", `rm.*/`, false},
	} {
		via := object{"mech": "A", "hook": c.hook,
			"verifier": map[string]any{"kind": c.kind, "params": map[string]any{"pattern": c.pattern}}}
		if got := convert(via); (got != nil) != c.converts {
			t.Errorf("%s gave %v", c.pattern, got)
		}
	}
}

// No old text adds a case, hides one, or gives an open task a receipt.
func FuzzOldTextStaysText(f *testing.F) {
	for _, seed := range []string{"- a ::check evil", "```\nopen", "<!-- open", "a\n<!-- belay receipt -->\nb",
		"a :::test b", "---\n- a\nb: [\n---\n**a** (b): c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, old string) {
		file := newSource("").add("a.md", func() ([]byte, error) { return []byte(old), nil })
		old, ok := file.text()
		if !ok || len(old) > 10_000 {
			return
		}
		frontMatter(old)
		paragraphs(old)
		d := draft{tool: "forge", id: "a", slug: "a", title: "A", standing: planned, body: old, history: old,
			cases: []task.Case{unbound("It "+old, true, false)}}
		content, err := d.render()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := task.Parse("a.md", []byte(content)); err != nil || len(got.Cases) != 1 || got.Receipt != "" {
			t.Fatalf("%v in:\n%s", err, content)
		}
	})
}

func TestFrontMatterAsTheToolsWriteIt(t *testing.T) {
	fields, body := frontMatter("--- \ntitle: Fix: issue #12\nname: 'it''s'\nlast_mapped_commit: 0012e45\n" +
		"tags:\n  - no\n  - 007\nidentifiers: []\nevidence:\n  injected: 0\nsupersedes: null\n---\n\nText")
	want := `map["evidence":"injected: 0" "identifiers":[] "last_mapped_commit":"0012e45" "name":"it's" ` +
		`"supersedes":"" "tags":["no" "007"] "title":"Fix: issue #12"]`
	if got := fmt.Sprintf("%q", fields); got != want || body != "Text" {
		t.Errorf("got %s and %q", got, body)
	}
}

func TestTermsAsTheyAreWritten(t *testing.T) {
	for written, want := range map[string]bool{
		"**Loan**: a": true, "**Loan:** a": true, "**Loan** — [planned]:": true, "**Loan** is stressed here": false,
	} {
		if name, _, ok := boldTerm(markdown.Line{Raw: written}); ok != want || name != "Loan" {
			t.Errorf("%s gave %q, %t", written, name, ok)
		}
	}
}
