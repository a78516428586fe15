package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/memory/actions"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
)

func (a *app) profile() *cobra.Command {
	var economy bool
	cmd := a.withRules("profile", "Say how you like agents to work, in four answers",
		func(cmd *cobra.Command, _ []string, b actions.Rules) error {
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			answers := map[string]string{}
			for _, axis := range rule.Axes() {
				if flag := cmd.Flag(axis.Name); flag.Changed {
					answers[axis.Name] = flag.Value.String()
				}
			}
			var newEconomy *bool
			if cmd.Flag("economy").Changed {
				newEconomy = &economy
			} else if len(answers) == 0 {
				if answers, err = a.interview(cmd.Context()); err != nil {
					return err
				}
			}
			if err := b.Answer(who, answers, newEconomy); err != nil {
				return err
			}
			return a.showProfile(b)
		})
	for _, axis := range rule.Axes() {
		cmd.Flags().String(axis.Name, "",
			"answer with a `PACK`: "+axis.Packs[0].Name+", "+axis.Packs[1].Name+" or "+axis.Packs[2].Name)
	}
	cmd.Flags().BoolVar(&economy, "economy", false, "ask agents to spend fewer tokens; --economy=false ends it")
	cmd.AddCommand(
		a.withRules("show", "Show the profile, and what the model is told of it",
			func(_ *cobra.Command, _ []string, b actions.Rules) error {
				return a.showProfile(b)
			}),
		a.withRules("reset learned|profile|all",
			"Forget what corrections moved, the answers too, or also suppress every rule",
			func(cmd *cobra.Command, args []string, b actions.Rules) error {
				who, err := a.person(cmd)
				if err != nil {
					return err
				}
				if err := b.Reset(who, args[0]); err != nil {
					return err
				}
				return a.showProfile(b)
			}))
	return cmd
}

func (a *app) interview(ctx context.Context) (map[string]string, error) {
	answers, t := map[string]string{}, a.aside()
	for _, axis := range rule.Axes() {
		t.say("\n%s", painted{bold, axis.Question.String()})
		for i, pack := range axis.Packs {
			t.say("  %d. %s", i+1, pack.Answer)
		}
		for answers[axis.Name] == "" {
			answer, err := t.ask(ctx, i18n.T("1, 2 or 3 (Enter leaves it as it is):"))
			if err != nil {
				return nil,
					i18n.Errorf("no answer, so nothing was changed; see belay profile show, and for a script belay profile --help")
			}
			if answer == "" {
				break
			}
			if pack, err := axis.Pack(answer); err != nil {
				t.say("%s", err.Error())
			} else {
				answers[axis.Name] = pack
			}
		}
	}
	return answers, nil
}

func (a *app) showProfile(b actions.Rules) error {
	profile, err := b.Profile()
	if err != nil {
		return err
	}
	view := profile.View()
	return a.report(view, func() { a.say("%s", view.String()) })
}
