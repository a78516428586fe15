package config

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/belay/belay/internal/platform/i18n"
)

// Set returns the text of a project's file, or of the user's, with key set to
// a value as typed on a command line. Comments, layout, encoding and line ends
// stay. The result is valid, or else there is an error.
func Set(text []byte, key, value string, user bool) ([]byte, error) {
	path := splitKey(key)
	k, name, err := lookup(path)
	if err != nil {
		return nil, err
	}
	converted, err := k.accept(name, k.fromArgument(value), user)
	if err != nil {
		return nil, err
	}
	filename := ProjectFile
	if user {
		filename = i18n.T("your own config.toml")
	}
	d, err := openDocument(text, filename)
	if err != nil {
		return nil, err
	}
	d.set(path, literal(converted))
	edited, err := d.bytes()
	if err == nil {
		_, err = parse(edited, filename, user)
	}
	if err != nil {
		return nil, err
	}
	return edited, nil
}

// Unset returns the text without key, which may also be a whole table, such as
// checks.lint, or a key that belay does not know. It never makes a valid file
// invalid.
func Unset(text []byte, key string) ([]byte, error) {
	const filename = "config.toml"
	path := splitKey(key)
	d, err := openDocument(text, filename)
	if err != nil {
		return nil, err
	}
	if len(d.under(path)) == 0 {
		if _, _, err := lookup(path); err != nil && !isTable(path) {
			return nil, err
		}
		return text, nil
	}
	// A table goes with its last key.
	if parent := path[:len(path)-1]; len(parent) > 1 &&
		!slices.ContainsFunc(d.under(parent), func(e entry) bool { return !e.table && !within(e.path, path) }) {
		path = parent
	}
	d.remove(path)
	edited, err := d.bytes()
	if err != nil {
		return nil, err
	}
	if _, after := parse(edited, filename, false); after != nil {
		if _, before := parse(text, filename, false); before == nil {
			return nil, i18n.Later("%s cannot be unset alone: unset %s to remove the whole table", key,
				strings.Join(path[:len(path)-1], "."))
		}
	}
	return edited, nil
}

// document is a file's text with its own line ends, and how to save it again.
type document struct {
	text     string
	newline  string
	onlyCR   bool // the file's lines end in CR, which text holds as LF
	encoding encoding.Encoding
	entries  []entry
}

func openDocument(data []byte, filename string) (*document, error) {
	d := &document{newline: "\n", encoding: unicode.UTF8}
	switch {
	case len(data) > maxSize:
		return nil, tooLarge(filename)
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		d.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		d.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		return nil, i18n.Later("%s holds bytes that are not UTF-8, which an edit would lose: save it as UTF-8", filename)
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		d.encoding = unicode.UTF8BOM
	}
	decoded, err := d.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	d.text = string(decoded)
	if strings.Contains(d.text, "\r\n") {
		d.newline = "\r\n"
	}
	d.onlyCR = strings.Contains(d.text, "\r") && !strings.Contains(d.text, "\n")
	d.text = strings.NewReplacer("\r\n", "\r\n", "\r", d.newline).Replace(d.text)
	d.entries, err = scan(d.text, filename)
	return d, err
}

func (d *document) bytes() ([]byte, error) {
	if d.onlyCR {
		return d.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(d.text, "\n", "\r")))
	}
	return d.encoding.NewEncoder().Bytes([]byte(d.text))
}

func (d *document) set(path []string, value string) {
	parent, pair := path[:len(path)-1], path[len(path)-1]+" = "+value
	var sibling, table *entry
	for i, e := range d.entries {
		switch {
		case slices.Equal(e.path, path) && !e.header:
			d.splice(e.valueStart, e.end, value)
			return
		case slices.Equal(e.path, parent) && e.header:
			table = &d.entries[i]
		case slices.Equal(e.path[:len(e.path)-1], parent) && !e.header:
			sibling = &d.entries[i]
		}
	}
	switch {
	case sibling != nil && sibling.inline:
		d.splice(sibling.end, sibling.end, ", "+d.text[sibling.start:sibling.lastKey]+pair)
	case sibling != nil: // with its indentation and the dotted start of its key
		d.insertLine(d.lineEnd(sibling.end), d.text[d.lineStart(sibling.start):sibling.lastKey]+pair)
	case table != nil:
		d.insertLine(d.lineEnd(table.end), pair)
	case len(parent) > 0:
		if strings.TrimSpace(d.text) != "" && !strings.HasSuffix(d.text, d.newline+d.newline) {
			d.insertLine(len(d.text), "")
		}
		d.insertLine(len(d.text), header(parent)+d.newline+pair)
	default:
		d.insertAtTop(pair)
	}
}

// insertAtTop adds a line above the first table and the comment that heads it.
func (d *document) insertAtTop(line string) {
	first := slices.IndexFunc(d.entries, func(e entry) bool { return e.header })
	if first < 0 {
		d.insertLine(len(d.text), line)
		return
	}
	at := d.lineStart(d.entries[first].start)
	for at > 0 && strings.HasPrefix(strings.TrimSpace(d.text[d.lineStart(at-1):at]), "#") {
		at = d.lineStart(at - 1)
	}
	d.insertLine(at, line+d.newline)
}

func header(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if strings.ContainsFunc(part, func(r rune) bool { return r == ':' || r >= utf8.RuneSelf }) {
			parts[i] = literal(part)
		}
	}
	return "[" + strings.Join(parts, ".") + "]"
}

// remove cuts out everything at or below path, and leaves the comments.
func (d *document) remove(path []string) {
	var kept strings.Builder
	at := 0
	for _, e := range d.under(path) {
		if e.start < at {
			continue // inside an inline table that is already gone
		}
		start, end := e.start, len(d.text)-len(strings.TrimLeft(d.text[e.end:], " \t"))
		before := strings.TrimRight(d.text[at:start], " \t")
		switch {
		case e.inline && strings.HasPrefix(d.text[end:], ","):
			end = len(d.text) - len(strings.TrimLeft(d.text[end+1:], " \t"))
		case e.inline:
			start, end = at+len(strings.TrimSuffix(before, ",")), e.end
		case !strings.HasPrefix(d.text[end:], "#"):
			start, end = at+len(before), d.lineEnd(end)
		}
		kept.WriteString(d.text[at:start])
		at = end
	}
	d.text = kept.String() + d.text[at:]
}

func (d *document) under(path []string) []entry {
	return slices.DeleteFunc(slices.Clone(d.entries), func(e entry) bool { return !within(e.path, path) })
}

func within(path, table []string) bool {
	return len(path) >= len(table) && slices.Equal(path[:len(table)], table)
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd returns the start of the next line.
func (d *document) lineEnd(at int) int {
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(d.text)
}

func (d *document) insertLine(at int, line string) {
	if at > 0 && d.text[at-1] != '\n' {
		line = d.newline + line
	}
	d.splice(at, at, line+d.newline)
}

func (d *document) splice(start, end int, s string) { d.text = d.text[:start] + s + d.text[end:] }
