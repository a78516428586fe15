package setup

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
)

func validJSON(body string) error {
	if !json.Valid([]byte(body)) || strings.ToValidUTF8(body, "") != body {
		return i18n.Errorf("it is not strict JSON in UTF-8")
	}
	return nil
}

// groups gives the groups of a step's event that have its matcher, the one at its place first.
func (s step) groups(body string) (found []jsonNode) {
	for i, group := range parseJSON(body).get("hooks").get(s.Key).items {
		if same := group.get("matcher").in(body) == s.Matcher; same && i == s.Group {
			found = slices.Insert(found, 0, group)
		} else if same {
			found = append(found, group)
		}
	}
	return found
}

// planCut notes the handler's list with and without it. The group stays even
// when empty, since Codex ties its trust in later hooks to their place.
func (s *step) planCut() error {
	return rewrite(s.File, func(body string) (string, error) {
		if err := validJSON(body); err != nil {
			return "", fmt.Errorf("%s: %w", s.File, err)
		}
		for _, group := range s.groups(body) {
			list := group.get("hooks")
			at := slices.IndexFunc(list.items, func(n jsonNode) bool { return n.in(body) == s.Handler })
			if at < 0 {
				continue
			}
			if filepath.Base(s.File) == "hooks.json" && at < len(list.items)-1 {
				return "", i18n.Errorf("%s: Codex would stop trusting the %s hook that follows this tool's in one group; "+
					"take the tool's out by hand", s.File, s.Key)
			}
			s.Splices, s.Twins = []splice{{list.in(body), "[]"}}, s.copies(body)-1
			if len(list.items) > 1 {
				cut := list.cut(body, list.items[at])
				s.Splices[0].After = cut[list.start : list.end-(len(body)-len(cut))]
			}
			return body, nil
		}
		return "", fmt.Errorf("%s: %w", s.File, errChanged)
	})
}

// copies counts the step's handler in its event, however it is laid out.
func (s step) copies(body string) (n int) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, group := range s.groups(body) {
		n += strings.Count(squeeze(group.in(body)), squeeze(s.Handler))
	}
	return n
}

func (s step) swapList(body, from, to string) (string, bool) {
	for _, group := range s.groups(body) {
		if list := group.get("hooks"); list.in(body) == from {
			return list.replace(body, to), true
		}
	}
	return body, false
}

func (s step) hooksOff(body string) (string, error) {
	if err := validJSON(body); err != nil {
		return "", err
	}
	if next, ok := s.swapList(body, s.Splices[0].Before, s.Splices[0].After); ok {
		return next, nil
	}
	return "", errChanged
}

// hooksOn puts the handler back where it was, or in a new group if its own has
// changed. It adds nothing if the tool has installed the handler again.
func (s step) hooksOn(body string) (string, error) {
	if err := validJSON(body); err != nil {
		return "", err
	}
	if s.copies(body) > s.Twins {
		return body, nil
	}
	if next, ok := s.swapList(body, s.Splices[0].After, s.Splices[0].Before); ok {
		return next, nil
	}
	group := `"hooks":[` + s.Handler + `]}`
	if s.Matcher != "" {
		group = `"matcher":` + s.Matcher + "," + group
	}
	d := openJSON([]byte(body), "", &hookReceipt{})
	d.add("{"+group, "hooks", s.Key, "")
	return d.text, validJSON(d.text)
}

// setPlugin flips a plugin's switch. One that was uninstalled meanwhile stays away.
func (s step) setPlugin(body string, on bool) (string, error) {
	value := strconv.FormatBool(on)
	if filepath.Ext(s.File) == ".toml" {
		table := regexp.MustCompile(`(?m)^[ \t]*\[plugins\.["']` + regexp.QuoteMeta(s.Key) +
			`["']\][^\[]*?^[ \t]*enabled[ \t]*=[ \t]*(true|false)`)
		if at := table.FindStringSubmatchIndex(body); at != nil {
			return body[:at[2]] + value + body[at[3]:], nil
		}
	} else if err := validJSON(body); err != nil {
		return "", err
	} else if node := parseJSON(body).get("enabledPlugins").get(s.Key); node.kind != 0 {
		return node.replace(body, value), nil
	}
	if on {
		return body, nil
	}
	return "", i18n.Errorf("found no switch for the plugin %s; switch it off by hand", s.Key)
}
