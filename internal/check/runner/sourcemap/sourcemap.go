// Package sourcemap finds where the functions of a script that V8 ran stand in the file that it was made from.
package sourcemap

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

// A Place is in the original file. Lines count from 1, and columns from 0 in UTF-16 units.
// The column is -1 if only the line is known.
type Place struct{ Line, Column int }

// A Script is compiled text. Offsets into it are in UTF-16 units, as V8 gives them.
type Script struct {
	start, end int   // of the text within the function that a runner wraps around it
	lines      []int // the offset of each line
	same       bool  // the text is the original
	marks      []mark
}

// A mark ties an offset to the place that it came from.
type mark struct {
	offset int
	Place
}

// wrapper matches what vitest and jest 29 put before a module.
var wrapper = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^('use strict';async \([\w$,]*\)=>\{\{|\(\{"Object\.<anonymous>":function\([\w$,]*\)\{)`)
})

// Read returns the script with this code, or nil if nothing shows that it was made from the original alone.
func Read(code, name, original string) *Script {
	prefix := wrapper().FindString(code)
	s := &Script{start: len(prefix), end: len(prefix), lines: []int{len(prefix)}}
	code = code[len(prefix):]
	for _, c := range code {
		if s.end += utf16.RuneLen(c); c == '\n' {
			s.lines = append(s.lines, s.end)
		}
	}
	if hasOddLineEnds(code) || hasOddLineEnds(original) {
		return nil
	}
	if rest, ok := strings.CutPrefix(code, original); ok && isTrailer(rest) {
		s.same = true
		return s
	}
	if isBlank(code) {
		return s
	}
	byVite := strings.HasPrefix(prefix, "'")
	if mappings := inlineMappings(code, name, original, byVite); !s.decode(mappings) || len(s.marks) == 0 {
		return nil
	}
	return s
}

// isBlank reports whether code is what compilers leave of a file that has only types.
func isBlank(code string) bool {
	code, _, _ = strings.Cut(code, "//# source")
	code = strings.Join(strings.Fields(code), "")
	code = strings.TrimPrefix(code, `"usestrict";`)
	return code == "" || code == `Object.defineProperty(exports,"__esModule",{value:true});`
}

func isTrailer(text string) bool { return text == "" || text == "\n}});" || text == "\n}}" }

// hasOddLineEnds reports line ends that tools do not all count alike.
func hasOddLineEnds(text string) bool {
	return strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029") ||
		strings.Count(text, "\r") != strings.Count(text, "\r\n")
}

// inlineMappings returns the mappings of the map at the end of code, if that is of the original.
// vite also makes maps for what is no translation, such as a file imported as text.
func inlineMappings(code, name, original string, needsContent bool) string {
	at := strings.LastIndex(code, "//# sourceMappingURL=data:application/json")
	if at < 0 {
		return ""
	}
	line, _, _ := strings.Cut(code[at:], "\n")
	_, encoded, _ := strings.Cut(line, "base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	var m struct {
		Sources, SourcesContent []string
		Mappings                string
	}
	if err != nil || json.Unmarshal(data, &m) != nil || len(m.Sources) != 1 {
		return ""
	}
	if content := strings.Join(m.SourcesContent, ""); content != "" || needsContent {
		if strings.TrimPrefix(content, "\ufeff") != strings.TrimPrefix(original, "\ufeff") {
			return ""
		}
	} else if path.Base(m.Sources[0]) != path.Base(name) {
		return ""
	}
	return m.Mappings
}

func (s *Script) decode(mappings string) bool {
	place := Place{Line: 1}
	for i, line := range strings.Split(mappings, ";") {
		column := 0
		for segment := range strings.SplitSeq(line, ",") {
			steps, n := numbers(segment)
			if n < 0 || n > 0 && i >= len(s.lines) {
				return false
			}
			if column += steps[0]; n < 4 {
				continue
			}
			if place.Line, place.Column = place.Line+steps[2], place.Column+steps[3]; place.Line < 1 || place.Column < 0 {
				return false
			}
			s.marks = append(s.marks, mark{s.lines[i] + column, place})
		}
	}
	slices.SortStableFunc(s.marks, func(a, b mark) int { return cmp.Compare(a.offset, b.offset) })
	return true
}

// numbers decodes a segment of base64 VLQs. n is -1 if it is malformed.
func numbers(segment string) (values [5]int, n int) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	value, shift := 0, 0
	for i := range len(segment) {
		digit := strings.IndexByte(digits, segment[i])
		if digit < 0 || n == len(values) || shift > 25 {
			return values, -1
		}
		if value, shift = value|digit&31<<shift, shift+5; digit&32 != 0 {
			continue
		}
		if values[n] = value >> 1; value&1 != 0 {
			values[n] = -values[n]
		}
		n, value, shift = n+1, 0, 0
	}
	if shift != 0 {
		return values, -1
	}
	return values, n
}

// Function returns places in the function between two offsets. There are none for the script's
// top level, and for a helper that a compiler has added on lines of its own.
func (s *Script) Function(start, end int) []Place {
	if start < s.start || start == 0 && end >= s.end {
		return nil
	}
	line, _ := slices.BinarySearch(s.lines, start+1)
	if s.same {
		return []Place{{line, start - s.lines[line-1]}}
	}
	from := func(offset int) int {
		i, _ := slices.BinarySearchFunc(s.marks, offset, func(m mark, offset int) int { return m.offset - offset })
		return i
	}
	first, after := from(start), from(end)
	if first < after {
		// A compiler may give a function's head the place of the statement around it, so its end counts too.
		return []Place{s.marks[first].Place, s.marks[min(first+1, after-1)].Place, s.marks[after-1].Place}
	}
	if first > 0 && s.marks[first-1].offset >= s.lines[line-1] {
		return []Place{{s.marks[first-1].Line, -1}}
	}
	return nil
}
