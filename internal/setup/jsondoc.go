package setup

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/text"
)

// A jsonDoc is a valid or blank JSON file that gains or loses one nested item.
// The receipt remembers the container that the item went into, if that was empty.
type jsonDoc struct {
	bom, text, name string
	receipt         *hookReceipt
}

// A vacancy is an empty container as belay found it. A blank file has depth 0.
type vacancy struct {
	Depth int
	Text  string
}

func openJSON(data []byte, name string, receipt *hookReceipt) *jsonDoc {
	text := strings.TrimPrefix(string(data), "\ufeff")
	return &jsonDoc{string(data[:len(data)-len(text)]), text, name, receipt}
}

func (d *jsonDoc) bytes() []byte { return []byte(d.bom + d.text) }

// walk returns the root and the members along keys, as far as they exist.
func (d *jsonDoc) walk(keys ...string) (nodes []jsonNode) {
	if strings.Trim(d.text, " \t\r\n") == "" {
		return nil
	}
	nodes = append(nodes, parseJSON(d.text))
	for i, key := range keys {
		next := nodes[i].get(key)
		if next.kind == 0 {
			break
		}
		nodes = append(nodes, next)
	}
	return nodes
}

// add puts a value at keys, making the containers that are missing. The last
// key is empty for an item of a list.
func (d *jsonDoc) add(value string, keys ...string) {
	if d.receipt.Vacant == nil {
		d.receipt.Vacant = map[string]vacancy{}
	}
	delete(d.receipt.Vacant, d.name)
	nodes := d.walk(keys[:len(keys)-1]...)
	if nodes == nil {
		d.receipt.Vacant[d.name], d.text = vacancy{0, d.text}, "{}\n"
		nodes = d.walk()
	} else if last := nodes[len(nodes)-1]; len(last.items) == 0 {
		d.receipt.Vacant[d.name] = vacancy{len(nodes), last.in(d.text)}
	}
	for _, key := range slices.Backward(keys[len(nodes):]) {
		if key == "" {
			value = "[" + value + "]"
		} else {
			value = "{" + text.Quote(key) + ":" + value + "}"
		}
	}
	d.text = nodes[len(nodes)-1].add(d.text, keys[len(nodes)-1], value)
}

// remove takes out the last node, with the containers that add made for it.
func (d *jsonDoc) remove(nodes []jsonNode) {
	was, known := d.receipt.Vacant[d.name]
	for i, n := range slices.Backward(nodes[:len(nodes)-1]) {
		if len(n.items) > 1 {
			d.text = n.cut(d.text, nodes[i+1])
			return
		}
		if known && was.Depth == i+1 {
			d.text = n.replace(d.text, was.Text)
			return
		}
	}
	if d.text = nodes[0].replace(d.text, "{}"); known && was.Depth == 0 {
		d.text = was.Text
	}
}
