//go:build unix

package basecopy

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPathsLeadToTheCopy(t *testing.T) {
	f := newFixture(t, files{})
	f.Sh("mkdir ~/shop '../가 게'; ln -s home ../alias")
	var m moves
	m.add(filepath.Join(f.Home, "shop"), "/copy")
	m.add(filepath.Join(f.Dir, "../가 게"), "/c y")
	m.add("/usr", "/top")
	fill := strings.NewReplacer("@", filepath.Dir(f.Home)).Replace
	for text, want := range map[string]string{
		"\ufeffA=@/home/shop/db\r\nB='@/home/shop'": "\ufeffA=/copy/db\r\nB='/copy'",
		"sqlite:///@/home/shop/db?x":                "sqlite:////copy/db?x",
		"sqlite:///@/alias/shop/db":                 "sqlite:////copy/db",
		"~/shop/a $HOME/shop:${HOME}/shop/c":        "/copy/a /copy:/copy/c",
		"file://@/%EA%B0%80%20%EA%B2%8C/db":         "file:///c%20y/db",
		"DB=@/가 게/db":                               "DB=/c y/db",
		"/usr/bin/x":                                "/top/bin/x",
		"@/home/shop2 /x@/home/shop ./shop":         "",
		"/usr /usr/login ~/usr/bin ${X}/usr/bin":    "",
	} {
		if want == "" {
			want = text
		}
		if got := string(m.repoint([]byte(fill(text)))); got != fill(want) {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func FuzzRepoint(f *testing.F) {
	f.Add([]byte("A=sqlite:////no/such/shop/db ~/shop $HOME/shop"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := moves{{"/no/such/shop", "/copy"}}
		if got := m.repoint(data); !bytes.Contains(data, []byte("shop")) && !bytes.Equal(got, data) {
			t.Errorf("%q became %q", data, got)
		}
	})
}

func TestWhatLinksLeadToIsCopiedWithinALimit(t *testing.T) {
	f := newFixture(t, files{".gitignore": "/ignored\n/large\n"})
	f.Write(files{"../a/dist/x.log": "a\n", "../b": "b\n", "../c/huge": "", "../d/x": "d\n"})
	if err := os.Truncate(filepath.Join(f.Dir, "../c/huge"), maxLinkedBytes+1); err != nil {
		t.Fatal(err)
	}
	f.Sh(`ln -s ../a ignored; ln -s "$PWD/../b" tracked; ln -s ../c large; ln -s ../d ../a/on; ln -s ../new unborn`)
	c := f.prepare(f.snapshot())
	f.expect(c, "cat ignored/dist/x.log tracked ignored/on/x; rm ignored/on/x ignored/dist/*; echo >tracked >unborn",
		"a b d")
	f.expect(c, "readlink large", filepath.Join(f.Dir, "../c"))
	if got := f.Sh("cat ../a/dist/x.log ../b ../d/x; test ! -e ../new"); got != "a\nb\nd\n" {
		t.Errorf("the originals are now %q", got)
	}
}
