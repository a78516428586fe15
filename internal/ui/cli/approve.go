package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/ui/overview"
)

// inboxReport is what `approve --json` prints.
type inboxReport struct {
	Approved []approval.Item `json:"approved"`
	Waiting  []approval.Item `json:"waiting"`
}

// approveFlags are the flags of `belay approve`.
type approveFlags struct {
	all, yes, baseline bool
	take, later        []int
}

// amends reports whether the person chose among the judge's suggestions.
func (f approveFlags) amends() bool { return len(f.take)+len(f.later) > 0 }

// check refuses flags and ids that do not go together.
func (f approveFlags) check(ids []string) error {
	switch {
	case f.baseline && (f.all || len(ids) > 0 || f.amends()):
		return i18n.Errorf("--baseline accepts the whole working tree, so give it alone or with --yes")
	case f.all && len(ids) > 0:
		return i18n.Errorf("give ids or --all, not both")
	case f.amends() && len(ids) != 1:
		return i18n.Errorf("--take and --defer go with one plan: belay approve SLUG --take 1,3 --defer 2")
	}
	return nil
}

func (a *app) approve() *cobra.Command {
	var f approveFlags
	cmd := &cobra.Command{
		Use:   "approve [ID...]",
		Short: "See and accept what waits for a person",
		Long: `List what waits for a person, and accept some or all of it. An approval covers
exactly what was shown. A failing test, or a command that the guard
takes for a catastrophe, is accepted only by its id.`,
		Example: "  belay approve\n  belay approve 3fa9c2d1\n  belay approve --all --yes",
		RunE: a.anywhere(func(cmd *cobra.Command, ids []string, p *project.Project) error {
			if err := f.check(ids); err != nil {
				return err
			}
			if f.baseline {
				return a.approveBaseline(cmd, p, f.yes)
			}
			return a.approveItems(cmd, p, ids, f)
		}),
	}
	cmd.Flags().BoolVar(&f.all, "all", false, "accept all that waits, except what needs its id")
	cmd.Flags().BoolVar(&f.yes, "yes", false, "do not ask; without ids, the same as --all")
	cmd.Flags().BoolVar(&f.baseline, "baseline", false,
		"accept the working tree as it is, and compare with it from now on")
	cmd.Flags().IntSliceVar(&f.take, "take", nil, "add the judge's suggestions with these `NUMBERS` to the plan")
	cmd.Flags().IntSliceVar(&f.later, "defer", nil, "make planned tasks of the suggestions with these `NUMBERS`")
	return cmd
}

// approveItems approves what the command line names, or else lists the inbox and lets the person pick.
func (a *app) approveItems(cmd *cobra.Command, p *project.Project, ids []string, f approveFlags) error {
	who, refusal := a.person(cmd)
	asked := f.all || f.yes || len(ids) > 0
	if asked && refusal != nil {
		return refusal
	}
	items, err := overview.Inbox(cmd.Context(), p)
	if err != nil {
		return err
	}
	var chosen []approval.Item
	if asked {
		chosen, err = a.confirmItems(cmd, items, ids, f.yes)
	} else if !a.json {
		chosen, err = a.pickItems(cmd, items, refusal == nil && isTerminal(os.Stdin))
	}
	if err != nil {
		return err
	}
	for _, item := range chosen {
		switch {
		case f.amends() && item.Amend == nil:
			err = i18n.Errorf("%s has no suggestions as it is worded now; belay judge plan SLUG asks for them", ids[0])
		case f.amends():
			err = item.Amend(who, f.take, f.later)
		case item.Amend != nil && !f.yes && isTerminal(os.Stdin):
			err = a.askSuggestions(cmd, who, item)
		default:
			err = item.Grant(who)
		}
		if err != nil {
			return err
		}
	}
	if len(chosen) > 0 {
		if items, err = overview.Inbox(cmd.Context(), p); err != nil {
			return err
		}
	}
	r := inboxReport{chosen, items}
	return a.report(r, func() { a.showInboxReport(p, r, asked) })
}

// showInboxReport says what was approved. It lists what still waits only after an attempt to approve,
// since otherwise the list has just been shown.
func (t *terminal) showInboxReport(p *project.Project, r inboxReport, asked bool) {
	if len(r.Approved) > 0 {
		t.speak("Approved %s.", i18n.Count(len(r.Approved), "%d item"))
	}
	switch {
	case len(r.Waiting) == 0:
		t.speak("Nothing waits for you.")
		if why := overview.WhyNothingWaits(p); why != "" {
			t.say("%s", why)
		}
	case asked || len(r.Approved) > 0:
		if slices.ContainsFunc(r.Waiting, func(item approval.Item) bool { return item.Deliberate }) {
			t.speak("Still waiting; failing tests, catastrophes and tasks done elsewhere are accepted only by id:")
		} else {
			t.speak("Still waiting:")
		}
		for _, item := range r.Waiting {
			t.say("  %s %s: %s", item.ID, item.Word(), text.Line(item.Title))
		}
	}
}

// askSuggestions approves a plan with the suggestions that the person picks.
func (a *app) askSuggestions(cmd *cobra.Command, who approval.Person, item approval.Item) error {
	var picked [2][]int
	for i, question := range [...]string{i18n.F("Take which suggestions into %s?", item.Alias),
		i18n.T("Defer which? The rest are dismissed.")} {
		answer, err := a.ask(cmd.Context(), i18n.F("%s Numbers, or Enter for none:", question))
		if err != nil {
			return err
		}
		if picked[i], err = overview.Numbers(answer); err != nil {
			return err
		}
	}
	return item.Amend(who, picked[0], picked[1])
}

func (t *terminal) showItems(items []approval.Item) {
	for _, item := range items {
		t.say("%s %s: %s", painted{bold, item.ID}, item.Word(), text.Line(item.Title))
		if detail := strings.TrimSpace(item.Detail); detail != "" {
			t.say("%s", text.Indent(detail, "    "))
		}
		if item.Deliberate {
			t.say("    %s", painted{dim, i18n.T("Accepted only by its id.")})
		}
		t.say("")
	}
}

func (a *app) confirmItems(cmd *cobra.Command, items []approval.Item, ids []string, yes bool) ([]approval.Item, error) {
	chosen, err := overview.Choose(items, ids)
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	a.aside().showItems(chosen)
	if ok, err := a.confirm(cmd.Context(), yes, i18n.F("Approve %s?", i18n.Count(len(chosen), "%d item"))); !ok {
		return nil, err
	}
	return chosen, nil
}

func (a *app) pickItems(cmd *cobra.Command, items []approval.Item, canAsk bool) ([]approval.Item, error) {
	a.showItems(items)
	if len(items) == 0 {
		return nil, nil
	}
	byIDOnly := !slices.ContainsFunc(items, func(item approval.Item) bool { return !item.Deliberate })
	question := i18n.T("Approve which? Give ids or `all`; Enter approves none:")
	switch {
	case !canAsk && byIDOnly:
		a.speak("A person accepts these in a terminal, with belay approve ID.")
		return nil, nil
	case !canAsk:
		a.speak("A person accepts these in a terminal, with belay approve ID or belay approve --all.")
		return nil, nil
	case byIDOnly:
		question = i18n.T("Approve which? Give ids; Enter approves none:")
	case len(items) == 1:
		question = i18n.F("Approve %s?", i18n.Count(1, "%d item")) + " [y/N]"
	}
	answer, err := a.ask(cmd.Context(), question)
	if err != nil {
		return nil, err
	}
	return overview.Answer(items, answer)
}

func (a *app) approveBaseline(cmd *cobra.Command, p *project.Project, yes bool) error {
	who, err := a.person(cmd)
	if _, outside := a.place(); err != nil || outside != nil {
		return errors.Join(err, outside)
	}
	if err := a.agree(cmd.Context(), yes,
		i18n.T("Accept the working tree as it is? Tests that fail now will count as old failures.")); err != nil {
		return err
	}
	checker, err := check.Open(p)
	if err != nil {
		return err
	}
	if err := checker.AcceptTree(cmd.Context(), who); err != nil {
		return err
	}
	return a.report(map[string]bool{"pinned": true}, func() { a.speak("The baseline is now the working tree.") })
}
