package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/setup"
	"github.com/belay/belay/internal/setup/contextcost"
)

// survey looks for ways to make a host's context smaller. A session's start runs it once a week.
func (a *app) survey(hostName string) error {
	h, err := hosts.Parse(hostName)
	if err != nil {
		return err
	}
	place, err := a.place()
	if err != nil {
		return err
	}
	return contextcost.Survey(place, h)
}

// sizeServers measures belay's own MCP server. With start, it also measures each other server that the user allows.
func (a *app) sizeServers(cmd *cobra.Command, costs []contextcost.Cost, start, yes bool) error {
	if !start {
		return contextcost.SizeServers(cmd.Context(), a.home, approval.Person{}, costs, a.dir, nil)
	}
	who, err := a.person(cmd)
	if err != nil {
		return err
	}
	return contextcost.SizeServers(cmd.Context(), a.home, who, costs, a.dir, func(name, how string) (bool, error) {
		a.aside().speak("To measure the MCP server %s, belay would %s", painted{bold, text.Line(name)}, how)
		return a.confirm(cmd.Context(), yes, i18n.T("Go ahead?"))
	})
}

func (a *app) showContext(costs []contextcost.Cost, trims []contextcost.Trim, table bool) {
	for _, cost := range costs {
		servers := ""
		if cost.Unknown > 0 {
			servers = i18n.F(", plus %s (not measured: belay doctor --start-servers)", i18n.Count(cost.Unknown, "%d MCP server"))
		}
		a.speak("%s: instructions, skills, subagents and servers add %.1f KB to a session, about %d tokens%s.", cost.Host,
			float64(cost.Bytes)/1000, cost.Tokens, servers)
		if !table || len(cost.Parts) == 0 {
			continue
		}
		heading := func(name string) string {
			return i18n.Among(name, "column|bytes", "column|on demand", "column|kind", "column|name")
		}
		a.say("  %s %s  %s  %s", padLeft(heading("bytes"), 8), padLeft(heading("on demand"), 10),
			text.Pad(heading("kind"), 12), heading("name"))
		for _, p := range cost.Parts {
			always, later, note := strconv.Itoa(p.Bytes), strconv.Itoa(p.OnDemand), ""
			if p.Unknown {
				always, later = "?", "?"
			}
			if p.Note != "" {
				note = " (" + p.Note + ")"
			}
			a.say("  %8s %10s  %s  %s%s", always, later, text.Pad(p.KindWord(), 12), text.Line(p.Name), painted{dim, note})
		}
	}
	trims = contextcost.Awake(trims)
	if len(trims) == 0 {
		return
	}
	if !table {
		a.speak("%s could make that smaller: belay doctor --context", i18n.Count(len(trims), "%d trim"))
		return
	}
	for _, t := range trims {
		a.showTrim(t)
	}
	a.speak("Apply with belay doctor --trim [ID...], or silence with belay doctor --snooze [ID...].")
}

func (t *terminal) showTrim(trim contextcost.Trim) {
	t.speak("trim %s saves %d bytes: %s", painted{bold, trim.ID}, trim.Saves, trim.What)
}

func padLeft(s string, cells int) string { return strings.Repeat(" ", max(0, cells-text.Width(s))) + s }

// trimsNamed gives the trims with these IDs, or without any, all that are not snoozed.
func (a *app) trimsNamed(ids []string) ([]contextcost.Trim, error) {
	trims, err := contextcost.Propose(a.home, contextcost.Measure(hosts.Installed(), a.rootOrNone(), a.dir), time.Now())
	if err != nil {
		return nil, err
	}
	return contextcost.ChooseTrims(trims, ids)
}

func (a *app) trim(cmd *cobra.Command, ids []string, yes bool) error {
	who, err := a.person(cmd)
	if err != nil {
		return err
	}
	trims, err := a.trimsNamed(ids)
	if err != nil {
		return err
	}
	applied := []contextcost.Trim{}
	for _, t := range trims {
		a.aside().showTrim(t)
		ok, err := a.confirm(cmd.Context(), yes, i18n.T("Apply it? A no silences it for 30 days."))
		if err == nil && ok {
			applied, err = append(applied, t), t.Apply(a.home, who)
		} else if err == nil {
			_, err = contextcost.Snooze(a.home, []contextcost.Trim{t}, time.Now())
		}
		if err != nil && len(applied) > 0 {
			return i18n.Errorf("trim %s: %w\nEarlier trims stay applied; belay doctor --restore undoes them", t.ID, err)
		} else if err != nil {
			return err
		}
	}
	return a.report(map[string]any{"applied": applied}, func() {
		if len(applied) == 0 {
			a.speak("Nothing was trimmed.")
		} else {
			a.speak("Applied %s. To undo: belay doctor --restore", i18n.Count(len(applied), "%d trim"))
		}
	})
}

func (a *app) snooze(ids []string) (err error) {
	var trims []contextcost.Trim
	if len(ids) > 0 {
		if trims, err = a.trimsNamed(ids); err != nil {
			return err
		}
	}
	until, err := contextcost.Snooze(a.home, trims, time.Now())
	if err != nil {
		return err
	}
	return a.report(map[string]any{"snoozed_until": until}, func() {
		a.speak("Silenced until %s.", until.Format(time.DateOnly))
	})
}

func (a *app) restore(cmd *cobra.Command) error {
	who, err := a.person(cmd)
	if err != nil {
		return err
	}
	undone, err := contextcost.Restore(a.home, who, true)
	return errors.Join(err, a.report(map[string]any{"undone": undone}, func() {
		a.showUndone(undone)
		if len(undone) == 0 && err == nil {
			a.speak("There was nothing to restore.")
		}
	}))
}

func (t *terminal) showUndone(undone []string) {
	for _, what := range slices.Compact(slices.Clone(undone)) {
		t.speak("Undone: %s", what)
	}
}

func (t *terminal) showNeighbour(n contextcost.Neighbour) {
	t.speak("%s overlaps with belay in %s.\n    found: %s", painted{bold, n.Name}, n.Overlap, strings.Join(n.Found, "; "))
}

// offerReplace switches off the tools that belay replaces: with replace at once,
// with ask after a question, and else it only says how.
func (a *app) offerReplace(cmd *cobra.Command, who approval.Person, plan setup.Plan, replace, ask bool) (failed error) {
	out := a.aside()
	for _, n := range contextcost.Neighbours(plan.Hosts(), a.rootOrNone(), a.dir) {
		if !n.Switchable() {
			continue
		}
		out.showNeighbour(n)
		ok := replace
		if !ok && ask {
			// no answer is a no
			ok, _ = a.confirm(cmd.Context(), false,
				i18n.T("Switch its hooks and plugins off? belay uninstall switches them on again."))
		}
		if !ok {
			out.speak("    It stays on. To switch it off: belay init --replace")
		} else if err := n.SwitchOff(a.home, who); err != nil {
			failed = errors.Join(failed, err)
		} else {
			out.speak("    Its hooks and plugins are off. To undo: belay doctor --restore")
		}
	}
	return failed
}
