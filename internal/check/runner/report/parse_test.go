package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/belay/belay/test/testkit"
)

// describe gives a line for each test, break and cut, with its message's first line.
func describe(r *Report) string {
	var b strings.Builder
	detail := func(file string, line int, message string) {
		if file != "" {
			fmt.Fprintf(&b, " @%s:%d", file, line)
		}
		if first, _, _ := strings.Cut(message, "\n"); first != "" {
			b.WriteString(" = " + first)
		}
		b.WriteString("\n")
	}
	for _, t := range r.Tests {
		status := t.Status.String()
		if t.Flaky {
			status = "flaky"
		} else if t.Unfinished {
			status = "unfinished"
		}
		fmt.Fprintf(&b, "%s %s | %s", status, t.Suite, t.Name)
		detail(t.File, t.Line, t.Message)
	}
	for _, broken := range r.Broken {
		b.WriteString("broken " + broken.Suite)
		detail(broken.File, broken.Line, broken.Message)
	}
	for _, suite := range r.Cut {
		fmt.Fprintf(&b, "cut %q\n", suite)
	}
	return b.String()
}

// fixtures returns the files of testdata: a report, a line "-- want --", and its description.
func fixtures(t testing.TB) map[string][2]string {
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) == 0 {
		t.Fatal("no fixtures")
	}
	all := map[string][2]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		report, want, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), "-- want --\n")
		all[filepath.Base(name)] = [2]string{report, want}
	}
	return all
}

func TestFixturesHoweverSaved(t *testing.T) {
	for name, fixture := range fixtures(t) {
		clean, want := fixture[0], fixture[1]
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for form, data := range map[string]string{
			"clean": clean, "bom and crlf": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "utf-16": utf16,
			"after a banner": "\n> app@1.0.0 test\n{\"level\":\"info\"}\n" + clean,
		} {
			rep, err := Parse(iotest.OneByteReader(strings.NewReader(data)))
			if err != nil {
				t.Errorf("%s, %s: %v", name, form, err)
			} else if got := rep.Format + "\n" + describe(rep); got != want {
				t.Errorf("%s, %s: got\n%swant\n%s", name, form, got, want)
				break
			}
		}
	}
}

func TestCutOffDocumentIsAnError(t *testing.T) {
	for name, fixture := range fixtures(t) {
		if strings.HasPrefix(fixture[1], Go) || strings.HasPrefix(fixture[1], Cargo) {
			continue
		}
		whole := strings.TrimSpace(fixture[0])
		for n := 0; n < len(whole); n += 3 {
			if _, err := Parse(strings.NewReader(whole[:n])); err == nil {
				t.Fatalf("%s cut at byte %d was read", name, n)
			}
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestRefusals(t *testing.T) {
	for want, in := range map[string]io.Reader{
		"empty":         strings.NewReader(" \n"),
		"not JUnit":     strings.NewReader("<html><testsuite/></html>"),
		"or the output": strings.NewReader(`{"stats": {}, "name": "x"}`),
		"is not":        endless('x'),
		"nest":          strings.NewReader(strings.Repeat("<testsuite>", 1000)),
		"too deep":      io.MultiReader(strings.NewReader(`{"a":`), endless('[')),
		"larger than":   io.MultiReader(strings.NewReader(`{"a":"`), endless('x')),
	} {
		if _, err := Parse(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSharedReports(t *testing.T) {
	type counts struct {
		Format                                               string
		Passed, Failed, Skipped, Distinct, Flaky, Unfinished int
		Broken                                               []string `json:"broken_packages"`
		Unreadable                                           bool
	}
	dir := testkit.Shared(t, "reports")
	var expected map[string]counts
	data, _ := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err := json.Unmarshal(data, &expected); err != nil || len(expected) == 0 {
		t.Fatalf("expected.json: %v", err)
	}
	for name, want := range expected {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		rep, err := Parse(bytes.NewReader(data))
		got := counts{Unreadable: err != nil}
		if err == nil {
			got.Format = rep.Format
			got.Passed, got.Failed, got.Skipped = rep.Counts()
			identities := map[[2]string]bool{}
			for _, test := range rep.Tests {
				identities[[2]string{test.Suite, test.Name}] = true
				if test.Flaky {
					got.Flaky++
				}
				if test.Unfinished {
					got.Unfinished++
				}
			}
			if len(identities) < len(rep.Tests) {
				got.Distinct = len(identities)
			}
			for _, b := range rep.Broken {
				got.Broken = append(got.Broken, b.Suite)
			}
			slices.Sort(got.Broken)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v (%v), want %+v", name, got, err, want)
		}
	}
}

func TestNamesSurviveXML(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[\pL\pN&#;<>"' \n\t😀]{1,40}`).Draw(t, "name")
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(name))
		padding := strings.Repeat(" ", rapid.IntRange(4000, 4100).Draw(t, "padding")) // to cross a buffer's end
		rep, err := Parse(strings.NewReader(`<testsuite>` + padding + `<testcase name="` + escaped.String() +
			`"/></testsuite>`))
		if err != nil || rep.Tests[0].Name != name {
			t.Fatalf("got %+v, %v", rep, err)
		}
	})
}

func checkBounds(t *testing.T, rep *Report) {
	for _, test := range rep.Tests {
		if len(test.Message) > MaxMessage+len("…") || strings.Contains(test.Message, "\x1b") ||
			test.Status == Passed && test.Message != "" || test.Unfinished && test.Status != Failed {
			t.Errorf("bad test %+v", test)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(fixture[0])
	}
	f.Fuzz(func(t *testing.T, data string) {
		if rep, err := Parse(strings.NewReader(data)); err == nil {
			checkBounds(t, rep)
		}
	})
}

func FuzzStreams(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(fixture[0])
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, s := range []stream{new(GoStream), new(CargoStream)} {
			for line := range strings.Lines(data) {
				s.Line([]byte(line))
			}
			if rep := s.Report(); rep != nil {
				checkBounds(t, rep)
			}
		}
	})
}
