package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/ui/overview"
)

// How many findings are shown: open ones in full, the others by name, for each kind.
const (
	maxOpen  = 50
	maxNamed = 5
)

func styleOf(v verdict.Verdict) string { return bold + ";" + overview.Colour(v) }

func footer(r *verdict.Result) string {
	if len(r.Checks) == 0 {
		return ""
	}
	var commands []string
	for _, c := range r.Checks {
		commands = append(commands, where(c.Command, c.Dir))
	}
	line := i18n.F("Ran %s", strings.Join(commands, "; "))
	if r.Counts != (verdict.Counts{}) {
		line += ": " + counted(r.Counts)
	}
	if r.Carried > 0 {
		total := r.Counts.Passed + r.Counts.Failed + r.Counts.Skipped
		line += i18n.F(" (%d ran, %d carried over)", total-r.Carried, r.Carried)
	}
	return i18n.F("%s. Compared with %s.", line, r.Base.Label)
}

func counted(c verdict.Counts) string {
	return i18n.F("%d passed, %d failed, %d skipped", c.Passed, c.Failed, c.Skipped)
}

func where(command, dir string) string {
	if dir == "." {
		return command
	}
	return i18n.F("%s (in %s)", command, dir)
}

// closed lists the findings that need nothing done, a line for each kind.
func closed(r *verdict.Result, quote func(string) string) (kinds []verdict.Kind, lines []string) {
	rest := r.Findings[len(r.Open()):]
	for len(rest) > 0 {
		n := slices.IndexFunc(rest, func(f verdict.Finding) bool { return f.Kind != rest[0].Kind })
		if n < 0 {
			n = len(rest)
		}
		var names []string
		for _, f := range rest[:min(n, maxNamed)] {
			names = append(names, quote(f.Name()))
		}
		if n > maxNamed {
			names = append(names, i18n.F("and %d more", n-maxNamed))
		}
		kinds, lines, rest = append(kinds, rest[0].Kind), append(lines, strings.Join(names, ", ")), rest[n:]
	}
	return kinds, lines
}

func (t *terminal) showResult(r *verdict.Result) {
	t.showFindings(r)
	if r.Note != "" {
		t.say("%s %s", painted{yellow, i18n.T("note:")}, r.Note)
	}
	if slices.ContainsFunc(r.Findings, func(f verdict.Finding) bool { return f.Kind.Verdict() == verdict.Review }) {
		t.speak("If the changes to review are meant, a person accepts them with: belay approve")
	}
}

func (t *terminal) showFindings(r *verdict.Result) {
	t.say("%s", painted{styleOf(r.Verdict), r.Headline()})
	open := r.Open()
	for _, f := range open[:min(len(open), maxOpen)] {
		t.say("\n%s %s", painted{styleOf(f.Kind.Verdict()), text.Pad(f.Kind.Word(), 11)}, f.Title())
		if f.Message != "" {
			t.say("%s", text.Indent(f.Message, "    "))
		}
		if f.Rerun != "" {
			t.say("    %s %s", painted{dim, i18n.T("rerun:")}, text.Line(f.Rerun))
		}
	}
	if len(open) > maxOpen {
		t.speak("\n... and %d more; --json lists them all", len(open)-maxOpen)
	}
	if len(r.Cases) > 0 {
		t.speak("\nCases of %s:", r.Task)
		t.showCases(r.Cases)
	}
	kinds, lines := closed(r, func(name string) string { return name })
	if len(lines) > 0 {
		t.say("")
	}
	for i, line := range lines {
		t.say("%s %s", painted{dim, text.Pad(kinds[i].Word(), 11)}, line)
	}
	t.showReasons(r.Why)
	if line := footer(r); line != "" {
		t.say("\n%s", painted{dim, line})
	}
}

func (t *terminal) showReasons(reasons []verdict.Reason) {
	for _, reason := range reasons {
		t.speak("\n%s ran because %s", reason.Check, text.Line(reason.Because))
		for _, test := range reason.Tests {
			t.say("    %s", text.Line(test))
		}
	}
}

func (t *terminal) showCases(cases []verdict.Case) {
	for i, c := range cases {
		style := yellow
		if c.Proved() {
			style = green
		}
		t.say("%2d. %s: %s", i+1, painted{style, c.Word()}, text.Line(strings.TrimSuffix(c.Text+" ("+c.Target+")", " ()")))
		if c.Weak || c.Standing == verdict.Later {
			t.say("    %s", painted{dim, c.Detail})
		}
	}
}

// showAnnotations prints GitHub's workflow commands. All of a project's text
// goes inside them, escaped, where it cannot start a command of its own.
func (t *terminal) showAnnotations(r *verdict.Result) {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	t.say("%s", r.Headline())
	for _, f := range r.Open() {
		level, place := "warning", ""
		if f.Kind.Verdict() == verdict.Fail {
			level = "error"
		}
		if f.File != "" {
			place = "file=" + property.Replace(f.File) + ","
		}
		if f.File != "" && f.Line > 0 {
			place += fmt.Sprintf("line=%d,", f.Line)
		}
		body := f.Message
		if f.Rerun != "" {
			body += "\n" + i18n.T("rerun:") + " " + f.Rerun
		}
		t.say("::%s %stitle=%s::%s", level, place, property.Replace(f.Kind.Word()+": "+f.Name()),
			message.Replace(strings.TrimSpace(body)))
	}
	if line := footer(r); line != "" {
		t.say("::notice title=belay::%s", message.Replace(line))
	}
}

// showMarkdown prints a job summary or a comment. All of a project's text goes
// into code spans and blocks.
func (t *terminal) showMarkdown(r *verdict.Result) {
	t.say("## belay: %s", r.Headline())
	open := r.Open()
	for _, f := range open[:min(len(open), maxOpen)] {
		t.say("\n**%s** %s", f.Kind.Word(), codeSpan(f.Title()))
		body := text.Plain(f.Message)
		if f.Rerun != "" {
			body += "\n" + i18n.T("rerun:") + " " + text.Line(f.Rerun)
		}
		if body = strings.TrimSpace(body); body != "" {
			fence := ticks(body, "```")
			t.say("\n%s\n%s\n%s", fence, body, fence)
		}
	}
	if len(open) > maxOpen {
		t.speak("\n... and %d more", len(open)-maxOpen)
	}
	kinds, lines := closed(r, codeSpan)
	for i, line := range lines {
		t.say("\n**%s** %s", kinds[i].Word(), line)
	}
	if len(r.Checks) > 0 {
		t.speak("\n%s. Compared with %s.", counted(r.Counts), codeSpan(r.Base.Label))
	}
}

// ticks returns a run of backticks that s does not hold.
func ticks(s, least string) string {
	for strings.Contains(s, least) {
		least += "`"
	}
	return least
}

func codeSpan(s string) string {
	s = text.Line(s)
	if mark := ticks(s, "`"); len(mark) > 1 {
		return mark + " " + s + " " + mark
	}
	return "`" + s + "`"
}
