package jsonedit

import (
	"slices"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/text"
)

// A Doc is a valid or blank JSON file that gains or loses one nested item.
type Doc struct {
	Text string // without the byte order mark

	bom, name string
	original  *host.Original
}

// Open starts an edit. If the item goes into an empty container, that is noted
// in original under name, so that a later Remove can restore it.
func Open(data []byte, name string, original *host.Original) *Doc {
	bom, doc := SplitBOM(data)
	return &Doc{Text: doc, bom: bom, name: name, original: original}
}

// Bytes returns the file as it is now.
func (d *Doc) Bytes() []byte { return []byte(d.bom + d.Text) }

// Walk returns the root and the members along keys, as far as they exist.
func (d *Doc) Walk(keys ...string) (nodes []Node) {
	if Blank(d.Text) {
		return nil
	}
	nodes = append(nodes, Parse(d.Text))
	for i, key := range keys {
		next := nodes[i].Get(key)
		if next.Kind == 0 {
			break
		}
		nodes = append(nodes, next)
	}
	return nodes
}

// Add puts a value at keys, making the containers that are missing. The last
// key is empty for an item of a list.
func (d *Doc) Add(value string, keys ...string) {
	if d.original.Vacant == nil {
		d.original.Vacant = map[string]host.Vacancy{}
	}
	delete(d.original.Vacant, d.name)
	nodes := d.Walk(keys[:len(keys)-1]...)
	if nodes == nil {
		d.original.Vacant[d.name], d.Text = host.Vacancy{Text: d.Text}, "{}\n"
		nodes = d.Walk()
	} else if last := nodes[len(nodes)-1]; len(last.Items) == 0 {
		d.original.Vacant[d.name] = host.Vacancy{Depth: len(nodes), Text: last.In(d.Text)}
	}
	for _, key := range slices.Backward(keys[len(nodes):]) {
		if key == "" {
			value = "[" + value + "]"
		} else {
			value = "{" + text.Quote(key) + ":" + value + "}"
		}
	}
	d.Text = nodes[len(nodes)-1].Add(d.Text, keys[len(nodes)-1], value)
}

// Remove takes out the last node, with the containers that Add made for it.
func (d *Doc) Remove(nodes []Node) {
	was, known := d.original.Vacant[d.name]
	for i, n := range slices.Backward(nodes[:len(nodes)-1]) {
		if len(n.Items) > 1 {
			d.Text = n.Cut(d.Text, nodes[i+1])
			return
		}
		if known && was.Depth == i+1 {
			d.Text = n.Replace(d.Text, was.Text)
			return
		}
	}
	if d.Text = nodes[0].Replace(d.Text, "{}"); known && was.Depth == 0 {
		d.Text = was.Text
	}
}
