package i18n

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

var update = flag.Bool("update", false, "add new wordings to the catalogue, empty, and drop unused ones")

var verb = regexp.MustCompile(`%[-+# 0-9.]*(?:\[(\d+)\])?([a-zA-Z%])`)

// verbs maps the number of each argument of a format to its verb.
func verbs(format string) map[int]string {
	found, n := map[int]string{}, 0
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[2] == "%" {
			continue
		}
		if n++; match[1] != "" {
			n, _ = strconv.Atoi(match[1])
		}
		found[n] = match[2]
	}
	return found
}

var code = regexp.MustCompile("`[^`%]+`|--[a-z][a-z-]+")

func TestTheCatalogueIsComplete(t *testing.T) {
	said := wordings(t)
	if len(said) == 0 {
		t.Fatal("found no wording")
	}
	korean := readCatalogue(t)
	if *update {
		writeCatalogue(t, said, korean)
		korean = readCatalogue(t)
	}
	for english := range korean {
		if said[english] == "" {
			t.Errorf("no code says %q; run go test ./internal/platform/i18n -update", english)
		}
	}
	for english, folder := range said {
		translated := korean[english]
		switch {
		case translated == "":
			t.Errorf("ko/%s.json lacks %q", folder, english)
			continue
		case !maps.Equal(verbs(english), verbs(translated)):
			t.Errorf("%q does not take the arguments of %q", translated, english)
		case translated != english && !strings.ContainsFunc(translated, func(r rune) bool {
			return unicode.Is(unicode.Hangul, r)
		}) && len(verbs(english)) == 0:
			t.Errorf("%q is not Korean", translated)
		}
		for _, typed := range code.FindAllString(english, -1) {
			if !strings.Contains(translated, typed) {
				t.Errorf("%q loses %s", translated, typed)
			}
		}
	}
}

func readCatalogue(t *testing.T) map[string]string {
	all := map[string]string{}
	names, _ := filepath.Glob("ko/*.json")
	for _, name := range names {
		var part map[string]string
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &part)
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for english, translated := range part {
			if _, twice := all[english]; twice && !*update {
				t.Errorf("%q is in two files; run go test ./internal/platform/i18n -update", english)
			}
			if all[english] == "" {
				all[english] = translated
			}
		}
	}
	return all
}

func writeCatalogue(t *testing.T, said, korean map[string]string) {
	parts := map[string]map[string]string{}
	for english, folder := range said {
		if parts[folder] == nil {
			parts[folder] = map[string]string{}
		}
		parts[folder][english] = korean[english]
	}
	old, _ := filepath.Glob("ko/*.json")
	for _, name := range old {
		if err := os.Remove(name); err != nil {
			t.Fatal(err)
		}
	}
	for folder, part := range parts {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "\t")
		if err := encoder.Encode(part); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile("ko/"+folder+".json", out.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheWholeCatalogueIsEmbedded(t *testing.T) {
	for english, want := range readCatalogue(t) {
		if got := korean()[Text(english)]; got != want && !*update {
			t.Errorf("%q gives %q, want %q; run go test ./internal/platform/i18n -update", english, got, want)
		}
	}
}

func TestLocales(t *testing.T) {
	for locale, want := range map[string]bool{
		"ko_KR.UTF-8": true, "ko": true, "ko-KR": true, "KO_kr.eucKR": true, "ko.UTF-8": true,
		"": false, "C": false, "C.UTF-8": false, "en_KR.UTF-8": false, "kok_IN": false,
	} {
		if got := isKorean(locale); got != want {
			t.Errorf("%q: got %v", locale, got)
		}
	}
}

func TestCountsInEnglish(t *testing.T) {
	if got := Count(0, "%d test") + ", " + Count(1, "%d test"); got != "0 tests, 1 test" {
		t.Error(got)
	}
}
