package setup

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"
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
func parseJSON(text string) jsonNode {
	value, _ := hujson.Parse([]byte(text))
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

func (n jsonNode) in(text string) string { return text[n.start:n.end] }

func (n jsonNode) replace(text, with string) string { return text[:n.start] + with + text[n.end:] }

// cut removes one of at least two items, with the comma that add gave it.
func (n jsonNode) cut(text string, item jsonNode) string {
	for i, other := range n.items[1:] {
		if other.start == item.start {
			return text[:n.items[i].end] + text[item.end:]
		}
	}
	return text[:item.from] + text[n.items[1].from:]
}

// add appends an item, laid out like the one before it or else like the file.
// key is empty in a list, and value is compact JSON.
func (n jsonNode) add(text, key, value string) string {
	eol, unit := "\n", "  "
	if strings.Contains(text, "\r\n") {
		eol = "\r\n"
	}
	multiline := true
	if root := parseJSON(text); len(root.items) > 0 {
		unit, multiline = indentAt(text, root.items[0].from)
	}
	outer, _ := indentAt(text, n.start)
	indent := outer + unit
	if len(n.items) > 0 {
		indent, multiline = indentAt(text, n.items[len(n.items)-1].from)
	}
	lead, colon, tail := "", ":", ""
	if multiline {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(value), indent, unit) // value is valid
		value = strings.ReplaceAll(out.String(), "\n", eol)
		lead, colon, tail = eol+indent, ": ", eol+outer
	}
	if key != "" {
		value = quoteJSON(key) + colon + value
	}
	if len(n.items) == 0 {
		return text[:n.start+1] + lead + value + tail + text[n.end-1:]
	}
	at := n.items[len(n.items)-1].end
	return text[:at] + "," + lead + value + text[at:]
}

// indentAt gives the indent of the line at an offset, and whether the offset is
// where that indent ends.
func indentAt(text string, offset int) (indent string, first bool) {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}

func quoteJSON(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // strings always encode
	return strings.TrimSuffix(out.String(), "\n")
}
