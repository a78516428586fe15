package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/text"
)

// forgen reads .forgen/, its me/, or an archive of that.
func (plan *Plan) forgen(s *source) {
	for _, root := range []string{"me/", ""} {
		scope := ""
		if root == "" && strings.EqualFold(s.label, ".forgen") { // a project's own, beside no me/
			scope = plan.scope
		}
		plan.forgenProfile(s.file(root + "forge-profile.json"))
		for _, f := range s.under(root+"rules/", ".json") {
			plan.forgenRule(f, scope)
		}
		for _, f := range s.under(root+"behavior/", ".json") {
			plan.forgenEvidence(f, scope)
		}
		for _, f := range s.under(root+"solutions/", ".md") {
			if strings.HasPrefix(path.Base(f.name), "starter-") {
				f.leave(starter)
			} else if content, ok := f.text(); ok {
				fields, body := frontMatter(content)
				if len(fields) == 0 && strings.HasPrefix(content, "---") {
					f.fail(errors.New("is damaged: its front matter does not parse"))
					continue
				}
				plan.solution(f, strings.TrimSuffix(path.Base(f.name), ".md"), fields, body, scope)
			}
		}
	}
}

const starter = "it is a starter solution that came with forgen"

func (plan *Plan) forgenProfile(f *File) {
	var o object
	if !f.decode(&o) {
		return
	}
	mine, err := plan.rules.Profile()
	if err != nil {
		f.fail(err)
		return
	}
	theirs := o.child("base_packs")
	if len(theirs) == 0 {
		f.fail(errors.New("has no base_packs, so it is no profile of version 2"))
		return
	}
	agreed := map[string]string{}
	// In the order of rule.Axes, and of each axis's packs.
	for i, names := range [][]string{
		{"quality_pack", "보수형", "균형형", "속도형"},
		{"autonomy_pack", "확인 우선형", "균형형", "자율 실행형"},
		{"judgment_pack", "최소변경형", "균형형", "구조적접근형"},
		{"communication_pack", "간결형", "균형형", "상세형"},
	} {
		axis := rule.Axes()[i]
		answer, _ := theirs[names[0]].(string)
		pack, err := axis.Pack(strconv.Itoa(slices.Index(names, answer)))
		if err != nil {
			continue // it stays in theirs, and is reported
		}
		delete(theirs, names[0])
		if now := mine.Packs[axis.Name]; now != "" && now != pack {
			f.drop("%s, since you chose %s", names[0], now)
			continue
		}
		agreed[axis.Name] = pack
		item := plan.add(f, "profile answer", axis.Name+": "+pack, func() error {
			return plan.importRow(map[string]any{"type": "profile", "packs": map[string]string{axis.Name: pack}})
		})
		item.obeyed, item.Here = true, mine.Packs[axis.Name] == pack
	}
	plan.forgenFacets(f, take[map[string]any](o, "axes"), agreed, mine)
	f.dropRest("base_packs.", take[map[string]any](o, "base_packs"))
	f.dropRest("", o)
}

// isBundle recognises a share bundle by one of its first keys, even if the rest is damaged.
func isBundle(head string) bool {
	d := json.NewDecoder(strings.NewReader(head))
	if open, err := d.Token(); err != nil || open != json.Delim('{') {
		return false
	}
	for d.More() {
		key, err := d.Token()
		if key == "originHash" || key == "patterns" {
			return true
		}
		if err != nil || key == "text" || d.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}

func (plan *Plan) bundle(f *File) {
	var top object
	if !f.decode(&top) {
		return
	}
	if _, ok := top["patterns"].([]any); !ok || take[float64](top, "schemaVersion") != 1 {
		f.fail(errors.New("is no share bundle of schemaVersion 1"))
		return
	}
	for i, entry := range take[[]any](top, "patterns") {
		o, _ := entry.(map[string]any)
		name, context, content := cmp.Or(f.word(o, "name"), fmt.Sprint("pattern ", i+1)), f.word(o, "context"), f.word(o,
			"content")
		fields := object{}
		maps.Copy(fields, take[map[string]any](o, "frontmatter"))
		if strings.HasPrefix(name, "starter-") {
			f.drop("%s: %s", name, starter)
			continue
		}
		plan.solution(f, name, fields, joined(context, content), "")
		f.dropRest("patterns.", o)
	}
	f.dropRest("", top)
}

func (plan *Plan) solution(f *File, name string, fields object, body, scope string) {
	name = cmp.Or(f.word(fields, "name"), name)
	var parts []string
	for _, s := range sections(body, 2) {
		if !slices.Contains([]string{"", "Context", "Content"}, s.heading) {
			parts = append(parts, "## "+s.heading)
		}
		parts = append(parts, s.body)
	}
	if body = joined(parts...); body == "" {
		f.fail(fmt.Errorf("the solution %s has no content", name))
		return
	}
	m := memory.Item{Project: scope, Kind: memory.Solution, Text: name + ": " + body, At: date(fields, "created"),
		Updated: date(fields, "updated")}
	if f.word(fields, "type") == "anti-pattern" {
		m.Text = "Anti-pattern, to avoid. " + m.Text
	}
	if where := f.word(fields, "scope"); where == "project" || where == "team" {
		m.Project = plan.scope
	}
	if status := f.word(fields, "status"); status == "retired" {
		m.Status = memory.Retired
	} else if status != "" {
		m.How = "forgen called it " + status + ", which is a claim."
	}
	for _, word := range append(f.words(fields, "identifiers"), f.words(fields, "tags")...) {
		if len(m.Keywords) < memory.MaxKeywords && len(word) <= 100 {
			m.Keywords = append(m.Keywords, word)
		} else {
			f.drop("the tag %s", text.Cut(word, 40))
		}
	}
	f.dropRest("", fields)
	plan.remember(f, name, m)
}
