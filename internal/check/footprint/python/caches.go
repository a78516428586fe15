package python

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/footprint"
)

// A cache hides from all tests but the first which functions made its content. Emptying it between tests
// could change their results. So a function that keeps results is touched with any that it may have called.

// outlives reports whether a dotted name that a function stores into belongs to a module or a class.
func (b *block) outlives(names []string) bool {
	switch root := names[0]; root {
	case "cls":
		return b.within != nil
	case "self":
		return b.within != nil && len(names) > 1 && b.within.sharesContainer(names[1])
	default:
		binders := b.module.bound[root]
		return binders != nil && !binders[0].isPlainImport() && !b.hasLocal(root)
	}
}

// sharesContainer reports whether a class gives one of its attributes a value that can be filled.
func (b *block) sharesContainer(name string) bool {
	return slices.ContainsFunc(b.module.byID[b.id+"."+name], func(attribute *block) bool {
		if attribute.kind != binding {
			return false
		}
		tokens := attribute.body[0].tokens
		return find(tokens, "=") >= 0 && wordList(" ) ] } ").has(textAt(tokens, len(tokens)-1))
	})
}

// hasLocal reports whether a function assigns to a name of its own.
func (b *block) hasLocal(name string) (local bool) {
	global := false
	walkScope(b.body, func(s statement) {
		names, _ := targetsOf(s)
		local = local || slices.Contains(names, name)
		global = global || s.keyword() == "global" && find(s.tokens, name) >= 0
	})
	return local && !global && b.kind == function
}

// remembers reports whether a block may keep the result of a call for later ones.
func (b *block) remembers() bool {
	if b.kind == binding {
		return slices.ContainsFunc(b.calls(), isCache)
	}
	return b.kind == function && (b.cached() || slices.ContainsFunc(b.about().changes, func(names []string) bool {
		return b.outlives(names) && !b.restores(names) || b.fillsOnce(names)
	}))
}

// restores reports whether a function sets a variable back in a finally clause.
func (b *block) restores(names []string) bool {
	var last facts
	walk(b.body, func(s statement) {
		if s.keyword() == "finally" {
			walk(s.body, last.noteChanges)
		}
	})
	return slices.ContainsFunc(last.changes, func(other []string) bool { return slices.Equal(names, other) })
}

// cached reports whether a decorator may answer a call without running the function.
func (b *block) cached() bool {
	return b.oddDecorator() || b.decoratedWith(" cache lru_cache cached_property ")
}

func isCache(names []string) bool {
	name := strings.ToLower(names[len(names)-1])
	return strings.Contains(name, "cache") || strings.Contains(name, "memo")
}

// fillsOnce reports whether a function asks if something is there that it stores, and returns that.
// It may be an attribute of a lasting object, or a default.
func (b *block) fillsOnce(names []string) bool {
	if b.hasLocal(names[0]) || len(names) == 1 && !b.hasContainerDefault(names[0]) {
		return false
	}
	stored := names[len(names)-1]
	var tries, asks, returns bool
	same := []string{stored} // with the variables that hold it
	walk(b.body, func(s statement) {
		tries = tries || s.keyword() == "try"
		for i, t := range s.tokens {
			isIt := len(names) == 1 || t.kind == quoted || textAt(s.tokens, i-1) == "."
			if isIt && strings.Trim(t.text, `"'`) == stored {
				asks = asks || tries || asksFor(s, i)
				same = append(same, sidesOf(s)...)
			}
		}
	})
	walk(b.body, func(s statement) {
		if s.keyword() == "return" && len(s.tokens) > 1 && s.tokens[1].kind == word {
			result, _ := dotted(s.tokens, 1)
			holdsIt := len(s.tokens) == 2 && result[0] != names[0] && slices.Contains(same, result[0])
			returns = returns || holdsIt || slices.Contains(result, stored)
		}
	})
	return asks && returns
}

// sidesOf returns the variables that an assignment sets or copies.
func sidesOf(s statement) (names []string) {
	for _, side := range split(s.tokens, "=", 0) {
		if len(side) == 1 {
			names = append(names, side[0].text)
		}
	}
	return names
}

// asksFor reports whether a statement tests if the thing at a place is there, or takes it.
func asksFor(s statement, at int) bool {
	next := textAt(s.tokens, at+1)
	if next == "." {
		return wordList(" get setdefault ").has(textAt(s.tokens, at+2))
	}
	if s.tokens[at].kind == quoted {
		return holds(s.tokens, " hasattr getattr __dict__ ")
	}
	return s.keyword() != "return" && (next == "" || wordList(" is and or ").has(next))
}

// hasContainerDefault reports whether a parameter's default can be filled, as in f(n, seen={}).
func (b *block) hasContainerDefault(name string) bool {
	return slices.ContainsFunc(split(b.head, ",", 1), func(parameter []token) bool {
		text := spell(parameter)
		return strings.Contains(" "+text, " "+name+" ") && (strings.Contains(text, "= {") || strings.Contains(text, "= ["))
	})
}

// followCaches touches the functions that may have kept a result of those touched so far.
func (t *tracer) followCaches() {
	for len(t.ran) > 0 {
		ran := t.ran
		t.ran = nil
		for _, keeper := range t.keepers() {
			if slices.ContainsFunc(ran, func(b *block) bool { return keeper.calls[Code(b.module.path, b.id)] }) {
				t.reach(keeper.block)
			}
		}
	}
}

// A keeper is a function that remembers, with all that it may have called.
type keeper struct {
	*block
	calls map[footprint.Key]bool
}

func (t *tracer) keepers() []keeper {
	x := t.project()
	if x.keepers != nil {
		return x.keepers
	}
	x.keepers = []keeper{}
	beside := map[int]map[int]bool{} // for each keeper's key, the keys that some unit uses with it
	numbers := map[footprint.Key]int{}
	for n, key := range t.Record.Keys {
		numbers[key] = n
		if m := x.byPath[key.Path]; m != nil && slices.ContainsFunc(m.byID[key.Name], (*block).remembers) {
			beside[n] = map[int]bool{}
		}
	}
	for _, u := range t.Record.Units {
		uses := slices.Collect(u.Uses.All)
		for _, n := range uses {
			for i := 0; beside[n] != nil && i < len(uses); i++ {
				beside[n][uses[i]] = true
			}
		}
	}
	for n, key := range t.Record.Keys {
		if beside[n] == nil {
			continue
		}
		ranWith := func(other footprint.Key) bool { return t.known[other] && beside[n][numbers[other]] }
		for _, b := range x.byPath[key.Path].byID[key.Name] {
			x.addKeeper(b, ranWith)
		}
	}
	x.addWrappers(func(key footprint.Key) bool { return t.known[key] })
	return x.keepers
}

// addWrappers adds the keepers that are made like `fast = lru_cache(100)(slow)`.
func (x *index) addWrappers(ran func(footprint.Key) bool) {
	for _, m := range x.modules {
		for _, b := range m.blocks {
			if b.kind == binding && b.remembers() {
				x.addKeeper(b, ran)
			}
		}
	}
}

func (x *index) addKeeper(b *block, ran func(footprint.Key) bool) {
	k := keeper{b, map[footprint.Key]bool{}}
	x.addCallees(b, k.calls, ran)
	x.keepers = append(x.keepers, k)
}

// addCallees adds the functions that a block names, and those that they name, as far as they ran.
func (x *index) addCallees(b *block, calls map[footprint.Key]bool, ran func(footprint.Key) bool) {
	for _, callee := range x.callees(b) {
		key := Code(callee.module.path, callee.id)
		if calls[key] || callee.kind == function && !ran(key) {
			continue
		}
		calls[key] = true
		for _, namesake := range callee.module.byID[callee.id] {
			x.addCallees(namesake, calls, ran)
		}
	}
}

// callees lists what a block may run: for a class, its bases and the methods that Python calls by itself.
func (x *index) callees(b *block) (found []*block) {
	f := b.about()
	if f.callees != nil {
		return f.callees
	}
	names := f.outer
	if b.kind == function {
		names = mentions{}
		walk(b.body, func(s statement) { f.note(names, s.tokens) })
	}
	for name, how := range names {
		found = append(found, x.named(b, name, how)...)
	}
	if b.kind == class {
		found = append(found, b.special(operators)...)
	} else if b.within != nil && names["cls"]|names["super"] != 0 {
		found = append(found, b.within)
	}
	for _, class := range found {
		if names["with"] != 0 {
			found = append(found, class.special(" enter exit aenter aexit ")...)
		}
	}
	f.callees = append([]*block{}, found...)
	return found
}

// special returns those of a class's methods whose names, without the underscores, are in a list.
func (b *block) special(names wordList) (found []*block) {
	for name := range strings.FieldsSeq(string(names)) {
		found = append(found, b.module.byID[b.id+".__"+name+"__"]...)
	}
	return found
}

// named returns what a name that a block mentions may stand for.
func (x *index) named(b *block, name string, how role) (found []*block) {
	for _, other := range x.defining[name] {
		if how&attribute != 0 && x.mayOwn(b, other) || b.module.bound["*"] != nil {
			found = append(found, other)
		}
	}
	if how&bare == 0 {
		return found
	}
	for _, binder := range slices.Concat(b.module.bound[name], b.about().imports) {
		if binder.kind != imported {
			found = append(found, binder)
		} else if binder.name() == name {
			found = append(found, slices.DeleteFunc(slices.Clone(x.defining[binder.original]),
				func(b *block) bool { return b.within != nil })...)
		}
	}
	return found
}

// mayOwn reports whether x.name in a block may be the other block. A name such as split is taken for that of a
// built-in type, unless the block is in the other's class or names that.
func (x *index) mayOwn(b, other *block) bool {
	f := b.about()
	if other.within == nil {
		return slices.ContainsFunc(x.importing[other.module.stem], func(u importUse) bool {
			return u.in.module == b.module && f.inner[u.name.name()]|f.outer[u.name.name()] != 0
		}) || len(x.defining[other.name()]) == 1 && !commonMethods.has(other.name())
	}
	if other.within == b.within || f.inner[other.within.name()] != 0 {
		return true
	}
	return !commonMethods.has(other.name()) && !isDunder(other.name()) && (other.kind == function || b.kind != function)
}
