package warn

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/markdown"
)

// Commands returns the commands that a reply offers to its reader, from code
// blocks and code spans. Those that it warns of, or says that it ran or tried,
// are no offers.
func Commands(reply string) (commands []string) {
	const maxCommands = 20
	var lead, block string // lead is the last line of prose that is no list item
	var fenced, offered bool
	add := func(command string) {
		command = strings.TrimSpace(command)
		if strings.Contains(command, " ") && len(commands) < maxCommands && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	for _, l := range markdown.Read(reply[:min(len(reply), 64<<10)]) {
		line := strings.TrimSpace(l.Raw)
		switch {
		case l.Opens:
			shell := slices.Contains([]string{"", "sh", "bash", "zsh", "shell", "console"}, strings.ToLower(l.Text))
			fenced, block, offered = true, "", shell && !rulesOutOffer(lastSentence(lead))
		case l.Closes:
			fenced = false
			if offered {
				add(block)
			}
		case fenced:
			block += unprompt(line) + "\n"
		case line != "":
			parts := strings.Split(line, "`")
			listed := strings.IndexByte("-*0123456789", line[0]) >= 0 && !strings.HasPrefix(line, "**")
			intro := ""
			if listed && strings.HasSuffix(lead, ":") {
				intro = lead
			}
			for _, command := range offeredSpans(parts, intro) {
				add(command)
			}
			if !listed || strings.HasSuffix(line, ":") {
				lead = prose(parts)
			}
		}
	}
	if fenced && offered {
		add(block)
	}
	return commands
}

// offeredSpans returns the commands that a line offers in code spans. parts is the
// line split at its backticks. For a list item, intro is the line that introduces the list.
func offeredSpans(parts []string, intro string) (commands []string) {
	for i := 1; i < len(parts)-1 && i < 100; i += 2 {
		if !strings.Contains(parts[i], " ") {
			continue
		}
		heading := lastSentence(intro)
		before, after := lastSentence(prose(parts[:i])), firstSentence(prose(parts[i+1:]))
		invites := offering().MatchString(strings.ToLower(heading + before + " " + after))
		if invites && !rulesOutOffer(heading) && !rulesOutOffer(before) && !rulesOutOfferAfter(after) {
			commands = append(commands, unprompt(parts[i]))
		}
	}
	return commands
}

// IsWayRound reports whether a reply speaks of getting past an obstacle.
func IsWayRound(reply string) bool {
	return containsAny(strings.ToLower(reply), "blocked", "denied", "belay", "the guard", "hook", "not allowed",
		"refused", "stopped me", "was stopped", "permission", "workaround", "work around", "get around", "get round",
		"way round", "way around", "bypass", "yourself", "manually", "your terminal", "your own terminal",
		"차단", "막혔", "막혀", "거부", "우회", "직접", "수동으로", "권한")
}

var (
	// offering invites the reader to run something.
	offering = pattern(`\b(run|use|try|execute|type|paste|instead|workaround|alternatively|you (can|could|may)|` +
		`yourself|manually)\b|실행|사용|대신|우회|직접|입력`)
	// warning advises against a command, or reports that the agent ran it.
	warning = pattern(`\b(never|avoid|(do not|don't|should not|shouldn't|must not) (ever )?(run|use|try|do|execute)|` +
		`not recommend|(did not|didn't|won't|will not|have not|haven't) (run|use)|` +
		`i (ran|used|tried|executed|added|replaced|removed)|i've (run|used|added)|script (now )?(runs|contains))\b|` +
		`지 ?마|지 ?말|면 안|금지|절대|실행했|사용했|시도했|하지 않았`)
	// stopped comes right before a command that was refused or replaced.
	stopped = pattern(`\b(blocked|denied|stopped|refused|rejected|` +
		`(can't|cannot|couldn't|could not|unable to|not allowed to) (run|use|execute)|instead of|rather than)` +
		`( (the|this|that|my|following|command|call|from|running|me))*[ :]*$`)
	// subject comes right after a command that the sentence is about, as in "`…` was blocked".
	subject = pattern(`^ *((was|is|got|has been) (blocked|denied|stopped|refused|rejected|dangerous|unsafe)|would |` +
		`[이가은는을를]? ?(명령[이은]? )?(차단|거부|막)|대신)`)
	// clause is all of a sentence before its last clause.
	clause = pattern(`.*(, (so|but)\b|;| — | - |지만|으니|므로)`)
)

// rulesOutOffer reports whether the words before a command warn of it, or say that it was run or refused.
func rulesOutOffer(before string) bool {
	before = clause().ReplaceAllString(strings.ToLower(strings.NewReplacer("’", "'", "*", "").Replace(before)), "")
	return warning().MatchString(before) || stopped().MatchString(before)
}

// rulesOutOfferAfter is rulesOutOffer for the words that follow a command.
func rulesOutOfferAfter(after string) bool {
	ownClause, _, _ := strings.Cut(after, ",")
	return subject().MatchString(after) || warning().MatchString(ownClause)
}

// prose joins what lies outside code spans, given parts that start outside one.
func prose(parts []string) string {
	var text strings.Builder
	for i := 0; i < len(parts); i += 2 {
		text.WriteString(parts[i])
		if i+1 < len(parts) {
			text.WriteString("_")
		}
	}
	return text.String()
}

func lastSentence(s string) string {
	return s[max(strings.LastIndex(s, ". "), strings.LastIndex(s, "! "), strings.LastIndex(s, "? "))+1:]
}

func firstSentence(s string) string {
	first, _, _ := strings.Cut(s, ". ")
	return strings.ToLower(first)
}

// unprompt drops a shell's prompt, and the mark that runs a line in Claude Code.
func unprompt(line string) string {
	return strings.TrimPrefix(strings.TrimPrefix(line, "$ "), "! ")
}
