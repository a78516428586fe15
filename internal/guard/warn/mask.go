package warn

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/secret"
)

// A long string is read a window at a time, so that memory does not grow with
// it. Each window's end is read again as the start of the next.
const (
	window  = 512 << 10
	overlap = 20 << 10 // more than the longest token or private key
	lead    = 512      // room for the name that marks a value as a secret
)

// Past maxSecrets the rest of a long string is masked unread, to bound the time.
const maxSecrets = 100_000

// Mask returns a tool's result with its secrets masked and every other byte as
// it was, and the kinds of secret. Both are empty if it holds none. The values
// of env's secret-named variables count, whatever they look like.
func Mask(tool host.Tool, env []string) (result string, kinds []string) {
	if !masksResultOf(tool) {
		return "", nil
	}
	m := masker{tool: tool, values: secretValues(env), source: showsSource(tool)}
	for literal := range host.Literals(tool.Response) {
		m.scan(literal)
	}
	if m.kinds == nil {
		return "", nil
	}
	m.out.Write(tool.Response[m.copied:])
	return m.out.String(), m.kinds
}

// masksResultOf leaves out the tools that repeat what the model or the user
// wrote, and the Read of a credential file, which only a person can have allowed.
func masksResultOf(tool host.Tool) bool {
	switch tool.Kind {
	case host.Edit, host.Subagent, host.OtherTool:
		return false
	case host.Read:
		return len(tool.Files) == 0 || !secret.IsSecretPath(tool.Files[0].Path)
	}
	return true
}

type variable struct{ name, value string }

func secretValues(env []string) (values []variable) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		if secret.IsSecretName(name) && secret.MaskValues(value, []string{entry}) == secret.Masked {
			values = append(values, variable{name, value})
		}
	}
	return values
}

type masker struct {
	tool          host.Tool
	values        []variable
	source        bool
	text, scratch []byte
	out           strings.Builder
	copied        int // how many bytes of the response have been copied to out, or masked
	count         int
	kinds         []string
}

func (m *masker) scan(literal host.Literal) {
	const minLength = 6
	if len(literal.Raw) < minLength {
		return
	}
	if len(literal.Raw) < overlap && len(literal.Key) > 0 && m.maskByKey(literal) {
		return
	}
	for at, end := literal.At, literal.At+len(literal.Raw); at < end; {
		var read int
		m.text, read = host.Unescape(m.text[:0], m.tool.Response[at:end], window)
		last, done, stop := at+read == end, 0, len(m.text)
		if !last {
			stop -= overlap
			// Start the next window at the start of a line, if one is near.
			stop -= (lead - 1 - bytes.LastIndexByte(m.text[stop-lead:stop], '\n')) % lead
		}
		// advance moves at to the place in the response of m.text[to].
		advance := func(to int) {
			m.scratch, read = host.Unescape(m.scratch[:0], m.tool.Response[at:end], to-done)
			at, done = at+read, done+len(m.scratch)
		}
		for _, match := range m.find(string(m.text)) {
			if match.Start >= stop+lead || !last && match.Start > window-overlap/2 {
				break
			}
			if match.End <= done {
				continue
			}
			advance(match.Start)
			start := at
			advance(match.End)
			m.replace(start, at, match.Kind)
			stop = max(stop, match.End)
		}
		if last {
			return
		}
		advance(stop)
		if m.count > maxSecrets {
			m.replace(at, end, m.kinds[0])
			return
		}
	}
}

// maskByKey masks a JSON value that only its key shows to be a secret, as in "password": "…".
// The name of a "value" is in a field nearby.
func (m *masker) maskByKey(literal host.Literal) bool {
	start, around := len(literal.Key)+len(`:"`), string(literal.Key)+`:"`+string(literal.Raw)+`"`
	if bytes.HasSuffix(literal.Key, []byte("alue")) {
		start = min(literal.At, lead/2)
		around = string(m.tool.Response[literal.At-start : min(len(m.tool.Response), literal.At+len(literal.Raw)+lead/2)])
	}
	for _, match := range secret.Find(around) {
		if match.Start == start && match.End == start+len(literal.Raw) && !m.source {
			m.replace(literal.At, literal.At+len(literal.Raw), match.Kind)
			return true
		}
	}
	return false
}

// find returns matches in order. They may overlap.
func (m *masker) find(s string) []secret.Match {
	found := secret.Find(s)
	if m.source {
		found = slices.DeleteFunc(found, func(match secret.Match) bool {
			return isMadeUp(match.Kind, s[match.Start:match.End])
		})
	}
	for _, v := range m.values {
		for at := 0; ; {
			n := strings.Index(s[at:], v.value)
			if n < 0 {
				break
			}
			at += n + len(v.value)
			found = append(found, secret.Match{Kind: "value of " + v.name, Start: at - len(v.value), End: at})
		}
	}
	slices.SortStableFunc(found, func(a, b secret.Match) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

func (m *masker) replace(start, end int, kind string) {
	if m.kinds == nil {
		m.out.Grow(len(m.tool.Response) * 5 / 4) // a mask can be longer than its secret
	}
	if start > m.copied {
		m.out.Write(m.tool.Response[m.copied:start])
		m.out.WriteString(secret.Masked)
	}
	m.copied = end
	m.count++
	if !slices.Contains(m.kinds, kind) {
		m.kinds = append(m.kinds, kind)
	}
}

// showsSource reports whether a call prints the project's code, which the model
// must see as it is in order to edit it.
func showsSource(tool host.Tool) bool {
	if tool.Kind == host.Read {
		return len(tool.Files) > 0 && languageOf(tool.Files[0].Path) != none
	}
	words := strings.Fields(tool.Command[:min(len(tool.Command), 4096)])
	if slices.ContainsFunc(words, secret.IsSecretPath) {
		return false
	}
	if tool.Kind == host.Search || searchesCode(words) {
		return true
	}
	isSource := func(w string) bool { return languageOf(strings.Trim(w, `"';`)) != none }
	isViewer := func(w string) bool {
		return slices.Contains([]string{"cat", "sed", "head", "tail", "nl", "grep", "rg", "Get-Content"}, w)
	}
	return slices.ContainsFunc(words, isSource) && slices.ContainsFunc(words, isViewer)
}

// searchesCode reports whether a command prints from the project's code without naming a file.
func searchesCode(words []string) bool {
	if len(words) < 2 {
		return false
	}
	return words[0] == "rg" || words[0] == "git" && slices.Contains([]string{"diff", "show", "grep"}, words[1])
}

// isMadeUp reports whether a value in source code is plainly a test's own.
func isMadeUp(kind, value string) bool {
	if kind == "private key" {
		return false
	}
	value = strings.ToLower(value)
	if containsAny(value, "abcdef", "123456", "a1b2c3", "abc123", "deadbeef") {
		return true
	}
	chosen := strings.HasPrefix(kind, "password") || kind == "key or token" || kind == "Authorization header"
	return chosen && containsAny(value, "test", "mock", "fake", "stub", "demo", "wrong", "invalid", "hunter2",
		"secret", "s3cr", "passw", "p@ssw", "qwerty")
}
