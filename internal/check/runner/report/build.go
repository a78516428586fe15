package report

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/text"
)

// A builder gathers a report in little memory: tests in blocks, since a growing
// slice would hold them twice over, and one copy of each repeated string.
type builder struct {
	blocks  [][]Test
	n       int
	broken  []Break
	cuts    []string
	logs    map[int]map[LogSite]int
	strings map[string]string
}

const blockSize = 512

// add stores t and returns its lasting address.
func (b *builder) add(t Test) *Test {
	t.Suite, t.File = b.intern(t.Suite), b.intern(t.File)
	if b.n >= MaxTests {
		b.n = MaxTests + 1
		b.cut("")
		return &t
	}
	if b.n%blockSize == 0 {
		b.blocks = append(b.blocks, make([]Test, 0, blockSize))
	}
	last := &b.blocks[len(b.blocks)-1]
	*last = append(*last, t)
	b.n++
	return &(*last)[len(*last)-1]
}

func (b *builder) intern(s string) string {
	if known, ok := b.strings[s]; ok || s == "" {
		return known
	}
	if b.strings == nil {
		b.strings = map[string]string{}
	}
	s = strings.Clone(s)
	b.strings[s] = s
	return s
}

func (b *builder) cut(suite string) {
	if !slices.Contains(b.cuts, suite) {
		b.cuts = append(b.cuts, suite)
	}
}

// full is an error once a test has been dropped for want of room.
func (b *builder) full() error {
	if b.n > MaxTests {
		return fmt.Errorf("it has more than %d tests; split the run into several checks", MaxTests)
	}
	return nil
}

func (b *builder) report(format string) *Report {
	return &Report{Format: format, Tests: slices.Concat(b.blocks...), Broken: b.broken, Cut: b.cuts, Logs: b.logs}
}

// message makes a runner's text fit to keep and show: plain, trimmed, bounded.
func message(s string) string {
	s = strings.TrimSpace(s)
	s = strings.TrimSpace(text.Plain(text.Cut(s, 4*MaxMessage)))
	return strings.Clone(text.Cut(s, MaxMessage))
}

// An excerpt keeps the start of a text that arrives in pieces.
type excerpt []byte

func (e *excerpt) add(s string) {
	*e = append(*e, s[:min(len(s), 4*MaxMessage-len(*e))]...)
}

// locate finds the first "file:line" in s whose file is accepted. Paths may
// hold spaces where the line has nothing before them but a frame's usual lead.
func locate(s string, accept func(file string) bool) (file string, line int) {
	for row := range strings.Lines(s) {
		row = row[:min(len(row), 1024)]
		for i := range len(row) {
			if row[i] != ':' {
				continue
			}
			n := leadingNumber(strings.TrimPrefix(row[i+1:], "line "))
			if n == 0 {
				continue
			}
			if file := pathBefore(row[:i]); path.Ext(file) != "" && accept(file) {
				return strings.Clone(file), n
			}
		}
	}
	return "", 0
}

// pathBefore returns the path with which s ends.
func pathBefore(s string) string {
	if open := strings.LastIndexByte(s, '('); open > strings.LastIndexByte(s, ')') {
		s = s[open+1:]
	}
	for _, lead := range [...]string{") in ", " at ", "file://", "❯ ", "--> ", "# ", "\t"} {
		if i := strings.LastIndex(s, lead); i >= 0 {
			s = s[i+len(lead):]
		}
	}
	return strings.TrimSpace(s)
}

func leadingNumber(s string) int {
	n, _ := strconv.Atoi(s[:min(9, len(s)-len(strings.TrimLeft(s, "0123456789")))])
	return n
}

// LineIn returns the first line of file that a trace names, or else fallback.
func LineIn(trace, file string, fallback int) int {
	name := baseName(file)
	if _, line := locate(trace, func(f string) bool { return baseName(f) == name }); line > 0 {
		return line
	}
	return fallback
}

// baseName takes either separator, since a report may come from any system.
func baseName(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

func anyFile(string) bool { return true }
