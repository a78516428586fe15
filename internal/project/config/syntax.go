package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// entry is a key with its value, or a table's opening, and where it is written.
type entry struct {
	path  []string // from the root, in lower case
	value any      // string, bool, int64 or []any; nil for a table and for types that no key takes
	table bool     // a [header] or an inline table
	list  bool     // a [[header]]

	header              bool
	inline              bool // inside braces
	start, end          int
	lastKey, valueStart int // where the last part of the key, and the value, start
}

func (e entry) name() string { return strings.Join(e.path, ".") }

// scan lists a document's entries in order, without validating them.
func scan(doc, filename string) ([]entry, error) {
	var (
		p       unstable.Parser
		entries []entry
		table   []string
	)
	p.Reset([]byte(doc))
	for p.NextExpression() {
		node := p.Expression()
		if node.Kind == unstable.KeyValue {
			entries = appendPair(entries, doc, table, node, false)
			continue
		}
		e, keyEnd := readKey(nil, node)
		e.table, e.header, e.list = true, true, node.Kind == unstable.ArrayTable
		e.start, e.end = strings.LastIndexByte(doc[:e.start], '['), keyEnd+strings.IndexByte(doc[keyEnd:], ']')+1
		entries, table = append(entries, e), e.path
	}
	if p.Error() != nil {
		return nil, checkTOML(doc, filename)
	}
	return entries, nil
}

func readKey(table []string, node *unstable.Node) (e entry, end int) {
	const maxDepth = 8 // deeper than any setting, and enough for the error message
	e.path = slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if end == 0 {
			e.start = int(part.Raw.Offset)
		}
		e.lastKey, end = int(part.Raw.Offset), int(part.Raw.Offset+part.Raw.Length)
		if len(e.path) < maxDepth {
			e.path = append(e.path, strings.ToLower(string(part.Data)))
		}
	}
	return e, end
}

func appendPair(entries []entry, doc string, table []string, node *unstable.Node, inline bool) []entry {
	e, keyEnd := readKey(table, node)
	e.inline, e.end = inline, int(node.Raw.Offset+node.Raw.Length)
	e.valueStart = e.end - len(strings.TrimLeft(doc[keyEnd:e.end], " \t="))
	e.value, e.table = valueOf(node.Value()), node.Value().Kind == unstable.InlineTable
	entries = append(entries, e)
	for pairs := node.Value().Children(); e.table && pairs.Next(); {
		entries = appendPair(entries, doc, e.path, pairs.Node(), true)
	}
	return entries
}

func valueOf(node *unstable.Node) any {
	switch node.Kind {
	case unstable.String:
		return strings.ReplaceAll(string(node.Data), "\r\n", "\n")
	case unstable.Bool:
		return string(node.Data) == "true"
	case unstable.Integer:
		n, _ := strconv.ParseInt(string(node.Data), 0, 64) // too large gives the largest
		return n
	case unstable.Array:
		list := []any{}
		for items := node.Children(); items.Next(); {
			list = append(list, valueOf(items.Node()))
		}
		return list
	}
	return nil
}

// checkTOML applies all of TOML's own rules.
func checkTOML(doc, filename string) error {
	err := toml.Unmarshal([]byte(doc), new(map[string]any))
	if err == nil {
		return nil
	}
	var cause any = text.Line(text.Cut(strings.TrimPrefix(err.Error(), "toml: "), 200))
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		filename += ":" + strconv.Itoa(line)
		if lines := strings.Split(doc, "\n"); line > 0 && line <= len(lines) &&
			strings.ContainsAny(lines[line-1], string(noBreakSpace)+"“”‘’") {
			cause = i18n.Text("the line holds a no-break space or a curly quote; type plain ones")
		}
	}
	return i18n.Later(
		`%s: not valid TOML (%s): write each setting once, as key = "text", key = true or key = ["a", "b"]`, filename, cause)
}
