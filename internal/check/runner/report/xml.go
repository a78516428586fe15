package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// maxDepth bounds the nesting of elements, and with it the readers' recursion.
const maxDepth = 200

// An xmlReader walks a document without holding more than one token.
type xmlReader struct {
	builder
	d     *xml.Decoder
	value *limit
	depth int
}

// parseXML reads JUnit XML or TRX. JUnit documents may follow one another.
func parseXML(in io.Reader) (*Report, error) {
	x := &xmlReader{value: valueLimit(transform.NewReader(in, legalXML{}))}
	x.d = xml.NewDecoder(x.value)
	// Parse has decoded UTF-16, whatever the declaration says.
	x.d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	format := ""
	for {
		token, err := x.d.Token()
		if errors.Is(err, io.EOF) && format != "" {
			return x.report(format), nil
		} else if errors.Is(err, io.EOF) {
			return nil, errFormat
		}
		if root, ok := token.(xml.StartElement); ok {
			switch root.Name.Local {
			case "testsuites", "testsuite":
				format, err = JUnit, x.junitSuite(root, junitScope{}, true)
			case "TestRun":
				format, err = TRX, x.trxRun()
			default:
				return nil, errFormat
			}
		}
		if err != nil {
			return nil, fmt.Errorf("its XML cannot be read: %w", err)
		}
	}
}

// walk reads to the end of the open element. child must read to the end of each
// element it is given; if nil, they are skipped. content, if not nil, gets the text.
func (x *xmlReader) walk(content *excerpt, child func(xml.StartElement) error) error {
	if x.depth++; x.depth > maxDepth {
		return fmt.Errorf("elements nest more than %d deep", maxDepth)
	}
	for {
		x.value.left = MaxValue
		token, err := x.d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if child == nil {
				err = x.walk(content, nil)
			} else {
				err = child(token)
			}
		case xml.CharData:
			if content != nil {
				content.add(string(token[:min(len(token), 4*MaxMessage)]))
			}
		case xml.EndElement:
			x.depth--
			return x.full()
		}
		if err != nil {
			return err
		}
	}
}

func (x *xmlReader) skip() error { return x.walk(nil, nil) }

func (x *xmlReader) text() (string, error) {
	var content excerpt
	err := x.walk(&content, nil)
	return string(content), err
}

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// legalXML mends what runners copy from a test's output into a report though
// XML forbids it: control characters, raw or as references, and bytes that are
// not UTF-8, which are read as Latin-1. An escape becomes escapeMark.
type legalXML struct{ transform.NopResetter }

const escapeMark = "\u241b"

// xmlMessage is message for text that went through legalXML.
func xmlMessage(s string) string { return message(strings.ReplaceAll(s, escapeMark, "\x1b")) }

func (legalXML) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const longest = len("&#x0010FFFF;")
	for nSrc < len(src) {
		if len(dst)-nDst < longest {
			return nDst, nSrc, transform.ErrShortDst
		}
		rest := src[nSrc:]
		if c := rest[0]; c != '&' && c < utf8.RuneSelf && (c >= ' ' || c == '\n') {
			dst[nDst] = c
			nDst, nSrc = nDst+1, nSrc+1
			continue
		}
		if len(rest) < longest && !atEOF {
			return nDst, nSrc, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(rest)
		if bytes.HasPrefix(rest, []byte("&#")) {
			r, size = reference(rest[:min(len(rest), longest)])
		}
		switch {
		case r == utf8.RuneError && size == 1:
			nDst += utf8.EncodeRune(dst[nDst:], rune(rest[0]))
		case r == '\x1b':
			nDst += copy(dst[nDst:], escapeMark)
		case r < ' ' && r != '\t' && r != '\n' && r != '\r', r == 0xFFFE, r == 0xFFFF, !utf8.ValidRune(r):
			nDst += utf8.EncodeRune(dst[nDst:], utf8.RuneError)
		default:
			nDst += copy(dst[nDst:], rest[:size])
		}
		nSrc += size
	}
	return nDst, nSrc, nil
}

// reference decodes the "&#N;" at the start of s, or else just its ampersand.
func reference(s []byte) (r rune, size int) {
	digits, _, ok := strings.Cut(string(s[2:]), ";")
	base := 10
	size = len(digits) + len("&#;")
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	if n, err := strconv.ParseUint(digits, base, 31); ok && err == nil {
		return rune(n), size
	}
	return '&', 1
}
