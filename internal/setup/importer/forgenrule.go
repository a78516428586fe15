package importer

import (
	"cmp"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/secret"
)

const (
	suppressedRule = "suppressed rule"
	maxRuleText    = 500 // characters, as package rule allows
)

// An offer is one of forgen's rules. Several may be copies of one correction.
type offer struct {
	rule.Rule
	from    *File
	key     string
	updated time.Time
	session bool

	id       string
	evidence []string // the ids of the records behind it
	stated   int      // how many of those are corrections by the user
}

func (plan *Plan) forgenRule(f *File, scope string) {
	var o object
	if !f.decode(&o) {
		return
	}
	r := &offer{from: f, updated: date(o, "updated_at"), session: f.word(o, "scope") == "session"}
	r.Text, r.Project, r.At = oneLine(f.word(o, "policy")), scope, date(o, "created_at")
	if r.Text == "" {
		f.fail(errors.New("is damaged: the rule has no policy"))
		return
	}
	r.id, r.evidence = f.word(o, "rule_id"), f.words(o, "evidence_refs")
	r.key = scope + " " + cmp.Or(f.word(o, "render_key"), r.Text)
	live := func(state string) bool { return state == "" || state == "active" || state == "flagged" }
	status, phase, mined := f.word(o, "status"), f.word(o.child("lifecycle"), "phase"), f.word(o,
		"source") == "behavior_inference"
	// A rule for a session that is over, or one that forgen guessed, comes in suppressed.
	r.Suppressed = !live(status) || !live(phase) || r.session || mined
	if strength := f.word(o, "strength"); strength == "strong" || strength == "hard" {
		r.Repeats = 1
	}
	for _, entry := range take[[]any](o, "enforce_via") {
		via, _ := entry.(map[string]any)
		kind, _ := object(via).child("verifier")["kind"].(string)
		if check := convert(via); check != nil && r.Check == nil {
			r.Check = check
			delete(via, "verifier")
			delete(via, "hook")
			f.dropRest("enforce_via.", via)
		} else {
			f.drop("enforce_via (%s)", cmp.Or(kind, "no verifier"))
		}
	}
	f.dropRest("", o)
	plan.offered = append(plan.offered, r)
}

// settleRules keeps one rule for each render_key: one in force before one that is
// not, a lasting one before a session's, and then the newest.
func (plan *Plan) settleRules() error {
	if len(plan.offered) == 0 {
		return nil
	}
	mine, err := plan.rules.List(rule.Reach{}, true)
	if err != nil {
		return err
	}
	rank := func(r *offer) int {
		if !r.Suppressed {
			return 0
		} else if !r.session {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(plan.offered, func(a, b *offer) int {
		return cmp.Or(rank(a)-rank(b), b.updated.Compare(a.updated))
	})
	for _, r := range plan.offered {
		newKey, newText := plan.first("rule key", r.key), plan.first("rule", r.Project, strings.ToLower(r.Text))
		switch {
		case !newText:
			r.from.Dropped = nil
			r.from.leave("it is a copy of another rule")
		case !newKey:
			r.from.Dropped = nil
			r.from.leave("another rule with its render_key comes in, in place of: " + r.Text)
		case utf8.RuneCountInString(r.Text) > maxRuleText:
			m := memory.Item{Project: r.Project, Kind: memory.Preference, Text: r.Text, At: r.At}
			if r.Suppressed {
				m.Status = memory.Retired
			}
			r.from.drop("its force as a rule: it is over %d characters, and becomes a memory", maxRuleText)
			plan.remember(r.from, r.Text, m)
		default:
			kind, name := "rule", r.Text
			if r.Suppressed {
				kind = suppressedRule
			}
			if r.Check != nil {
				name += " (check: " + r.Check.String() + ")"
			}
			item := plan.add(r.from, kind, name, func() error {
				return plan.importRow(struct {
					Type string `json:"type"`
					rule.Rule
				}{"rule", r.Rule})
			})
			item.obeyed = true
			item.Here = slices.ContainsFunc(mine, func(e rule.Entry) bool {
				return e.Covers(r.Reach) && strings.EqualFold(e.Text, r.Text)
			})
		}
	}
	return nil
}

// convert returns a check only where one means the same as forgen's blocking
// verifier, and examples for it can be derived and hold.
func convert(via object) *rule.Check {
	verifier := via.child("verifier")
	params := verifier.child("params")
	pattern, _ := params["pattern"].(string)
	// Further parameters and triggers make a verifier conditional.
	conditional := len(params) != 1 || !isEmpty(via["trigger_keywords_regex"]) || !isEmpty(via["trigger_exclude_regex"])
	if via["mech"] != "A" || conditional || !isPortable(pattern) {
		return nil
	}
	switch {
	case verifier["kind"] == "tool_arg_regex" && via["hook"] == "PreToolUse":
		// A command check is no regular expression, so only plain words carry over.
		words := strings.NewReplacer(`\s+`, " ", `\s`, " ", `\b`, "", `\-`, "-").Replace(strings.TrimPrefix(pattern, "^"))
		if strings.Trim(strings.ToLower(words), "abcdefghijklmnopqrstuvwxyz0123456789 -_") != "" {
			return nil
		}
		c := &rule.Check{Kind: rule.OnCommand, Pattern: oneLine(words), Bad: []string{words}, Good: []string{"true"}}
		index := rule.Index{Rules: []rule.Rule{{ID: "r", Check: c}}}
		stops := func(command string) bool {
			return len(index.Broken(rule.Reach{}, rule.Act{Dir: "/", Root: "/", Command: command})) > 0
		}
		if c.Pattern != "" && stops(c.Bad[0]) && !stops(c.Good[0]) {
			return c
		}
	case verifier["kind"] == "pattern_match" && via["hook"] == "PostToolUse":
		re, err := regexp.Compile("(?m)" + pattern)
		tree, treeErr := syntax.Parse(pattern, syntax.Perl)
		if err != nil || treeErr != nil {
			return nil
		}
		const good = "x = 1"
		bad := example(tree)
		storable := len(bad) < 500 && !strings.Contains(bad, "\n") && len(secret.Find(bad)) == 0
		if storable && re.MatchString(bad) && !re.MatchString(good) {
			return &rule.Check{Kind: rule.OnLine, Pattern: pattern, Bad: []string{bad}, Good: []string{good}}
		}
	}
	return nil
}

// isPortable reports whether a JavaScript pattern may be stored, and means the same in Go.
func isPortable(pattern string) bool {
	if pattern == "" || len(pattern) > 500 || len(secret.Find(pattern)) > 0 {
		return false
	}
	differing := []string{`\A`, `\z`, `\Q`, `\p`, `\P`, `\a`, `\C`, `\x{`, "[:", "[]", "[^]"}
	return !slices.ContainsFunc(differing, func(s string) bool { return strings.Contains(pattern, s) })
}

// example derives a short text that an expression is likely to match.
func example(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[1] >= ' ' {
				return string(max(bounds[0], ' '))
			}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return example(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(example(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var all strings.Builder
		for _, sub := range re.Sub {
			all.WriteString(example(sub))
		}
		return all.String()
	default:
	}
	return ""
}
