package setup

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/belay/belay/internal/platform/text"
)

// A jsonNode is a value in a JSON text, known by its offsets. Edits splice the
// text, so every byte outside them stays as it is.
type jsonNode struct {
	key        string // in the parent object
	from       int    // where the key starts, or the value if there is none
	start, end int
	kind       hujson.Kind
	items      []jsonNode
}

// parseJSON takes a text that is known to be valid.
func parseJSON(doc string) jsonNode {
	value, _ := hujson.Parse([]byte(doc))
	return nodeOf(value)
}

func nodeOf(v hujson.Value) jsonNode {
	n := jsonNode{from: v.StartOffset, start: v.StartOffset, end: v.EndOffset, kind: v.Value.Kind()}
	switch v := v.Value.(type) {
	case *hujson.Object:
		for _, member := range v.Members {
			item := nodeOf(member.Value)
			item.key, item.from = member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset
			n.items = append(n.items, item)
		}
	case *hujson.Array:
		for _, element := range v.Elements {
			n.items = append(n.items, nodeOf(element))
		}
	}
	return n
}

// get returns an object's member, whose kind is 0 if it is missing.
func (n jsonNode) get(key string) jsonNode {
	for _, item := range n.items {
		if item.key == key {
			return item
		}
	}
	return jsonNode{}
}

func (n jsonNode) in(doc string) string { return doc[n.start:n.end] }

func (n jsonNode) replace(doc, with string) string { return doc[:n.start] + with + doc[n.end:] }

// cut removes one of at least two items, with the comma that add gave it.
func (n jsonNode) cut(doc string, item jsonNode) string {
	for i, other := range n.items[1:] {
		if other.start == item.start {
			return doc[:n.items[i].end] + doc[item.end:]
		}
	}
	return doc[:item.from] + doc[n.items[1].from:]
}

// add appends an item, laid out like the one before it or else like the file.
// key is empty in a list, and value is compact JSON.
func (n jsonNode) add(doc, key, value string) string {
	eol, unit := "\n", "  "
	if strings.Contains(doc, "\r\n") {
		eol = "\r\n"
	}
	multiline := true
	if root := parseJSON(doc); len(root.items) > 0 {
		unit, multiline = indentAt(doc, root.items[0].from)
	}
	outer, _ := indentAt(doc, n.start)
	indent := outer + unit
	if len(n.items) > 0 {
		indent, multiline = indentAt(doc, n.items[len(n.items)-1].from)
	}
	lead, colon, tail := "", ":", ""
	if multiline {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(value), indent, unit) // value is valid
		value = strings.ReplaceAll(out.String(), "\n", eol)
		lead, colon, tail = eol+indent, ": ", eol+outer
	}
	if key != "" {
		value = text.Quote(key) + colon + value
	}
	if len(n.items) == 0 {
		return doc[:n.start+1] + lead + value + tail + doc[n.end-1:]
	}
	at := n.items[len(n.items)-1].end
	return doc[:at] + "," + lead + value + doc[at:]
}

// indentAt gives the indent of the line at an offset, and whether the offset is
// where that indent ends.
func indentAt(text string, offset int) (indent string, first bool) {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}
