package javascript

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/footprint"
)

// A taint is a value that may be another now. Its chain begins with a name in the file, or with one that the file
// exports, and goes on through namespaces. An empty chain is all that the file exports.
type taint struct {
	file, chain string
	exported    bool
	gone        bool // the export is no more, so that an import of it may fail
}

// maxChain ends the chains that namespaces which hold each other would make.
const maxChain = 4

// within reports whether a chain is another one, or leads on from it.
func within(chain, other string) bool {
	return strings.HasPrefix(chain, other) && (len(chain) == len(other) || chain[len(other)] == '.')
}

// split parts a chain into its first name and the rest, with its dot.
func split(chain string) (name, rest string) {
	name, _, _ = strings.Cut(chain, ".")
	return name, chain[len(name):]
}

// spread touches all that can see a tainted value.
func (t *tracing) spread(value taint, cause string) {
	if names := strings.Split(value.chain, "."); len(names) > maxChain {
		value.chain = strings.Join(names[:maxChain], ".")
	}
	if t.tainted[value] || t.reloaded[value.file] {
		return
	}
	t.tainted[value] = true
	if value.exported {
		t.spreadToImporters(value, cause)
		return
	}
	o := t.from.outline(value.file)
	name, rest := split(value.chain)
	for _, m := range o.mentions[name] {
		if within(m.chain, value.chain) || within(value.chain, m.chain) {
			t.reach(value.file, m.in, rest, cause)
		}
	}
	for _, exported := range sortedKeys(o.exports) {
		if o.exports[exported] == (binding{name: name}) {
			t.spread(taint{file: value.file, chain: exported + rest, exported: true}, cause)
		}
	}
}

// reach touches a part that uses a tainted value, or some properties of one.
func (t *tracing) reach(file string, in *part, properties, cause string) {
	if t.usage.readers[file] != nil {
		t.touch(footprint.Key{Path: file}, cause)
	}
	switch {
	case in.effects || t.usage.isTest(file):
		t.touchLoaders(file, cause)
	case in.isFunction:
		t.touchFunctions(file, in, cause)
	case in.isAlias:
		t.spread(taint{file: file, chain: in.name + properties}, cause)
	default:
		t.unsure[file] = cause
		for _, name := range in.names {
			t.spread(taint{file: file, chain: name}, cause)
		}
	}
}

func (t *tracing) spreadToImporters(value taint, cause string) {
	if t.hasUnseenImporter(value.file) {
		t.touchLoaders(value.file, cause)
		return
	}
	likely := t.graph.likelyTo(value.file)
	for _, e := range likely {
		t.follow(e, value, cause)
		t.followCalls(e, cause)
	}
	name, _ := split(value.chain)
	for _, e := range t.graph.vague {
		if !t.usage.loadedTogether(e.file, value.file) || slices.Contains(likely, e) {
			continue
		}
		// An alias that fits another file may still mean this one, but only a name of its own can speak for that.
		if unknown := !t.graph.recognized[lastWord(e.from)]; unknown {
			t.follow(e, value, cause)
			t.followCalls(e, cause)
		} else if name != "default" && name != "" {
			t.follow(e, value, cause)
		}
	}
	for _, file := range t.graph.computing {
		if t.usage.loadedTogether(file, value.file) {
			t.followCalls(edge{file: file}, cause)
		}
	}
	for _, file := range t.graph.opaque {
		if t.usage.loadedTogether(file, value.file) {
			t.touchLoaders(file, cause)
		}
	}
}

// followCalls touches the parts that get a whole module by a call.
func (t *tracing) followCalls(e edge, cause string) {
	for _, l := range t.from.outline(e.file).loads {
		if l.from == e.from {
			t.reach(e.file, l.in, "", cause)
		}
	}
}

// follow carries an exported taint along the imports and re-exports of one edge.
func (t *tracing) follow(e edge, value taint, cause string) {
	o := t.from.outline(e.file)
	name, rest := split(value.chain)
	carry := func(bindings, later map[string]binding, exported bool) {
		for _, as := range sortedKeys(bindings) {
			switch b := bindings[as]; {
			case b.from != e.from:
			case b.name == "*":
				t.spread(taint{file: e.file, chain: strings.TrimSuffix(as+"."+value.chain, "."), exported: exported}, cause)
			case b.name != name && name != "":
			case value.gone && later[as] == b:
				t.touchLoaders(e.file, cause)
			default:
				t.spread(taint{file: e.file, chain: as + rest, exported: exported}, cause)
			}
		}
	}
	later := t.to.outline(e.file)
	carry(o.imports, later.imports, false)
	carry(o.exports, later.exports, true)
	if name != "default" && slices.Contains(o.stars, e.from) {
		value.file = e.file
		t.spread(value, cause)
	}
}
