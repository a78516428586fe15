package python

import (
	"slices"
	"strings"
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

// constructor returns the __init__ that every object goes through, if a keeper stores only into its own object.
func (b *block) constructor() *block {
	if b.within == nil || b.oddDecorator() || b.decoratedWith(" cache lru_cache ") {
		return nil
	}
	made := b.module.byID[b.within.id+".__init__"]
	bypassed := slices.ContainsFunc(b.module.blocks, func(other *block) bool {
		return other.mentionsAny(" __new__ ") && (other.within == b.within || other.about().inner[b.within.name()] != 0)
	})
	if b.kind != function || len(made) != 1 || bypassed {
		return nil
	}
	if slices.ContainsFunc(b.about().changes, func(names []string) bool {
		return b.outlives(names) || b.fillsOnce(names) && !b.ownsAttribute(names, made[0])
	}) {
		return nil
	}
	return made[0]
}

// ownsAttribute reports whether a method stores into self.name, and not into a container that others may share.
func (b *block) ownsAttribute(names []string, constructor *block) bool {
	if len(names) != 2 || names[0] != "self" {
		return false
	}
	stores := 0
	for _, other := range b.about().changes {
		if slices.Equal(names, other) {
			stores++
		}
	}
	values := b.valuesOf(names[1])
	isNew := func(value string) bool { return value == "None " || value == "{ } " || value == "[ ] " }
	first := constructor.valuesOf(names[1])
	return len(values) == stores || len(first) == 1 && !slices.ContainsFunc(append(first, values...),
		func(value string) bool { return !isNew(value) })
}

// valuesOf spells what a method assigns to self.name.
func (b *block) valuesOf(name string) (values []string) {
	walk(b.body, func(s statement) {
		at := find(s.tokens, "=")
		if at >= 3 && spell(s.tokens[:3]) == "self . "+name+" " && (at == 3 || s.tokens[3].text == ":") {
			values = append(values, spell(s.tokens[at+1:]))
		}
	})
	return values
}
