package main

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// manPages returns roff source by page name: "belay", and one page for each of
// its commands, with the subcommands inside.
func manPages(root *cobra.Command) map[string]string {
	pages := map[string]string{}
	index := newPage(root)
	index.macro("SH", "SYNOPSIS")
	index.macro("B", "belay COMMAND")
	index.macro("SH", "DESCRIPTION")
	index.describe(root)
	index.macro("SH", "COMMANDS")
	for _, group := range root.Groups() {
		index.macro("SS", title(group))
		for _, cmd := range inGroup(root, group) {
			index.item(pageName(cmd)+"(1)", cmd.Short)
			pages[pageName(cmd)] = commandPage(cmd)
		}
	}
	pages[pageName(root)] = index.String()
	return pages
}

func commandPage(cmd *cobra.Command) string {
	p := newPage(cmd)
	p.macro("SH", "SYNOPSIS")
	for _, each := range family(cmd) {
		p.macro("B", usage(each))
		p.macro("br")
	}
	p.macro("SH", "DESCRIPTION")
	p.describe(cmd)
	for i, sub := range family(cmd)[1:] {
		if i == 0 {
			p.macro("SH", "COMMANDS")
		}
		p.macro("SS", usage(sub))
		p.describe(sub)
	}
	p.macro("SH", "SEE ALSO")
	p.text("belay(1), for the options that every command takes.")
	return p.String()
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

type page struct{ strings.Builder }

func newPage(cmd *cobra.Command) *page {
	p := &page{}
	p.macro("TH", strings.ToUpper(pageName(cmd)), "1", "", "belay", "belay manual")
	p.macro("nh") // a hyphenated flag cannot be copied
	p.macro("ad", "l")
	p.macro("SH", "NAME")
	fmt.Fprintf(p, "%s \\- %s\n", escape(pageName(cmd)), escape(cmd.Short))
	return p
}

func (p *page) describe(cmd *cobra.Command) {
	p.text(description(cmd))
	for _, o := range options(cmd) {
		p.item(o.form, o.meaning)
	}
	if lines := examples(cmd); lines != nil {
		p.macro("PP")
		p.macro("EX")
		p.text(strings.Join(lines, "\n"))
		p.macro("EE")
	}
}

func (p *page) item(term, meaning string) {
	p.macro("TP")
	p.macro("B", term)
	p.text(meaning)
}

func (p *page) macro(name string, args ...string) {
	p.WriteString("." + name)
	for _, arg := range args {
		if arg = escape(arg); arg == "" || strings.Contains(arg, " ") {
			arg = `"` + arg + `"`
		}
		p.WriteString(" " + arg)
	}
	p.WriteString("\n")
}

// text starts each line with a zero-width character, so that a leading dot is no request.
func (p *page) text(s string) {
	for line := range strings.SplitSeq(s, "\n") {
		if line == "" {
			p.macro("PP")
		} else {
			p.WriteString(`\&` + escape(line) + "\n")
		}
	}
}

// escape keeps roff from reading a character as markup, or setting it as a
// typographic one that a shell would not take.
func escape(s string) string {
	names := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}
	var out strings.Builder
	for _, r := range s {
		switch {
		case names[r] != "":
			out.WriteString(names[r])
		case r > unicode.MaxASCII:
			fmt.Fprintf(&out, `\[u%04X]`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
