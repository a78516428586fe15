package frontmatter

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Value is one text or a list of texts.
type Value struct {
	Texts []string
	List  bool
}

// String joins the texts with spaces.
func (v Value) String() string { return strings.Join(v.Texts, " ") }

// Value is the field as YAML reads it, if that is a text or a list of texts, and else as typed.
func (f Field) Value() Value {
	// Decoding into a Node expands no alias, and the library bounds the depth.
	var document yaml.Node
	if err := yaml.Unmarshal([]byte("key: "+f.Source()+"\n"), &document); err != nil {
		return f.Typed()
	}
	pair := document.Content[0].Content
	// YAML would leave no trace of the start of "#12 again" or "! careful".
	losesStart := strings.IndexAny(f.Inline, "#!") == 0 && len(f.below) == 0
	if len(pair) != 2 || losesStart {
		return f.Typed()
	}
	nodes, list := pair[1:], pair[1].Kind == yaml.SequenceNode
	if list {
		nodes = pair[1].Content
	}
	value := Value{List: list}
	for _, node := range nodes {
		if !isWholeText(node) {
			return f.Typed()
		}
		if node.Value != "" {
			value.Texts = append(value.Texts, node.Value)
		}
	}
	return value
}

// Text is the field as one text, for a key that takes no list. `[WIP]` keeps its brackets.
func (f Field) Text() string {
	value := f.Value()
	if value.List && strings.HasPrefix(f.Inline, "[") && len(f.below) == 0 {
		return f.Inline
	}
	return value.String()
}

// isWholeText reports whether YAML has kept all of a text. It takes "&a" and "!a"
// for an anchor and a tag, and cuts "Fix #12" short unless that is quoted.
func isWholeText(node *yaml.Node) bool {
	marked := node.Anchor != "" || node.Style&yaml.TaggedStyle != 0
	cutShort := node.Style == 0 && node.Value != "" && node.LineComment != ""
	return node.Kind == yaml.ScalarNode && !marked && !cutShort
}

// Source is all that follows the key's colon, as typed.
func (f Field) Source() string {
	return strings.Join(append([]string{f.Inline}, f.below...), "\n")
}

// Items returns the list items below the key, as typed.
func (f Field) Items() (items []string) {
	for _, line := range f.below {
		if isItem(line) {
			items = append(items, strings.TrimSpace(line)[len("- "):])
		}
	}
	return items
}

// Typed is the field without YAML's rules, so that a backslash or a "#" is a character
// like any other. Only brackets, bullets and the quotes around a text have a meaning.
func (f Field) Typed() Value {
	parts := []string{f.Inline}
	for _, line := range f.below {
		if !isBlank(line) && !isItem(line) {
			parts = append(parts, strings.TrimSpace(line))
		}
	}
	joined, items := strings.TrimSpace(strings.Join(parts, " ")), f.Items()
	value := Value{List: len(items) > 0}
	texts := []string{joined}
	if strings.HasPrefix(joined, "[") && strings.HasSuffix(joined, "]") {
		texts, value.List = SplitList(joined[1:len(joined)-1]), true
	}
	for _, text := range append(texts, items...) {
		if text = Unquote(text); text != "" {
			value.Texts = append(value.Texts, text)
		}
	}
	return value
}

// SplitList parts a text at its commas, but not at those in a glob's braces.
func SplitList(list string) []string {
	var items []string
	depth, start := 0, 0
	for i, r := range list {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && depth <= 0:
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}

// Unquote trims a text and takes off its quotes, inside which a doubled quote stands for one.
func Unquote(s string) string {
	s = strings.TrimSpace(s)
	for _, quote := range []string{"'", `"`} {
		if len(s) > 1 && strings.HasPrefix(s, quote) && strings.HasSuffix(s, quote) {
			return strings.ReplaceAll(s[1:len(s)-1], quote+quote, quote)
		}
	}
	return s
}

// Quote writes a one-line text so that any YAML reader takes it whole.
func Quote(s string) string {
	startsWithMark := strings.IndexAny(s, "*&!|>%@`'\"[]{}#-?,") == 0
	if startsWithMark || strings.Contains(s, ": ") || strings.Contains(s, " #") || strings.HasSuffix(s, ":") {
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return s
}
