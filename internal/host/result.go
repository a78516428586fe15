package host

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A Literal is one string value in a tool's result, still escaped.
type Literal struct {
	Key []byte // of the member whose value it is, if any
	Raw []byte // what lies between the quotes
	At  int    // where Raw starts in the result
}

// Literals yields the string values of a result of any shape, without copying.
// It passes over what the model does not read as text: pictures, PDF files and
// Claude Code's record of the files that a command changed.
func Literals(result []byte) iter.Seq[Literal] {
	return func(yield func(Literal) bool) {
		var key []byte
		for at := 0; ; {
			n := bytes.IndexByte(result[at:], '"')
			if n < 0 {
				return
			}
			if bytes.ContainsAny(result[at:at+n], ",[{") {
				key = nil
			}
			start, end := at+n+1, closingQuote(result, at+n)
			if end < 0 {
				return
			}
			at = end + 1
			if rest, isKey := cut(result[at:], ':'); isKey {
				key = result[start:end]
				if string(key) == "bashEditDiff" {
					_, rest = next(rest)
				}
				at = len(result) - len(rest)
			} else if raw := result[start:end]; !isMedia(raw) && !yield(Literal{key, raw, start}) {
				return
			}
		}
	}
}

// isMedia reports whether raw is a PNG, JPEG, GIF, WebP or PDF file in base64.
func isMedia(raw []byte) bool {
	if len(raw) < 64 {
		return false
	}
	switch string(raw[:4]) {
	case "iVBO", "/9j/", "R0lG", "UklG", "JVBE":
		return bytes.IndexByte(raw, ' ') < 0 && bytes.IndexByte(raw, '\\') < 0
	}
	return string(raw[:11]) == "data:image/" && bytes.IndexByte(raw, ' ') < 0 && bytes.IndexByte(raw, '\\') < 0
}

// Unescape appends the text of raw to dst until dst holds limit bytes, or up to
// three more to finish an escaped character. It returns how much of raw it read.
func Unescape(dst, raw []byte, limit int) (text []byte, read int) {
	for read < len(raw) && len(dst) < limit {
		if raw[read] != '\\' {
			plain := raw[read:min(len(raw), read+limit-len(dst))]
			if n := bytes.IndexByte(plain, '\\'); n >= 0 {
				plain = plain[:n]
			}
			dst, read = append(dst, plain...), read+len(plain)
			continue
		}
		r, size := escaped(raw[read:])
		dst, read = utf8.AppendRune(dst, r), read+size
	}
	return dst, read
}

// escaped reads the escape at the start of raw.
func escaped(raw []byte) (r rune, size int) {
	if len(raw) < 2 {
		return utf8.RuneError, 1
	}
	switch raw[1] {
	case 'n':
		return '\n', 2
	case 't':
		return '\t', 2
	case 'r':
		return '\r', 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
	case 'u':
		if r = codeUnit(raw); r < 0 {
			return utf8.RuneError, 2
		}
		if utf16.IsSurrogate(r) {
			if pair := utf16.DecodeRune(r, codeUnit(raw[6:])); pair != utf8.RuneError {
				return pair, 12
			}
		}
		return r, 6
	}
	return rune(raw[1]), 2
}

func codeUnit(raw []byte) rune {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return -1
	}
	n, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}

// Escape gives s as it stands between the quotes of a JSON string.
func Escape(s string) string {
	data, _ := json.Marshal(s) // strings always encode
	return string(data[1 : len(data)-1])
}

// Text gives about the first limit bytes of the text in a result, with a line
// break after each string.
func Text(result []byte, limit int) string {
	var text []byte
	for literal := range Literals(result) {
		text, _ = Unescape(text, literal.Raw, limit)
		text = append(text, '\n')
		if len(text) >= limit {
			break
		}
	}
	return string(text)
}

// Report gives a finished subagent's id and what it handed back.
func (t Tool) Report() (agent, report string, ok bool) {
	if t.Kind != Subagent || t.Failed {
		return "", "", false
	}
	_ = Members(t.Response, func(key string, value []byte) { // another shape holds no report
		switch key {
		case "agentId":
			agent = String(value)
		case "content":
			var blocks []struct{ Text string }
			ok = json.Unmarshal(value, &blocks) == nil
			for _, block := range blocks {
				report += block.Text + "\n"
			}
		}
	})
	return agent, report, ok
}
