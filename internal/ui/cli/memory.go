package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/actions"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/memory/memoryhook"
	"github.com/belay/belay/internal/memory/skill"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/team/client"
)

func (a *app) withMemory(
	use, short string, do func(cmd *cobra.Command, m actions.Mind, args []string) error,
) *cobra.Command {
	return &cobra.Command{Use: use, Short: short,
		RunE: a.anywhere(func(cmd *cobra.Command, args []string, p *project.Project) error {
			m, err := actions.Open(cmd.Context(), p, a.dir)
			if err != nil {
				return err
			}
			return do(cmd, m, args)
		})}
}

func (a *app) memory() *cobra.Command {
	return parent("memory", "See, judge and delete what is remembered", a.memoryList(), a.memoryShow(),
		a.memoryJudge("confirm", "Record that a memory proved true", memory.Confirmed),
		a.memoryJudge("refute", "Record that a memory is wrong, so that it no longer comes back", memory.Wrong),
		a.memoryJudge("doubt", "Record that a memory is ambiguous, so that only a search finds it", memory.Ambiguous),
		a.memoryBrief(), a.memoryStats(), a.memoryForget(), a.memoryPrune(), a.memoryPromote())
}

func (a *app) memoryList() *cobra.Command {
	var f memory.Filter
	var kind string
	var promoted bool
	cmd := a.withMemory("list", "List memories and hand-over cards, the newest first",
		func(cmd *cobra.Command, m actions.Mind, _ []string) error {
			if promoted {
				return a.showSkills(skill.List())
			}
			cards, err := m.Cards.List(m.Scope)
			if err != nil {
				return err
			}
			f.Scope = m.Scope
			if kind != "" {
				f.Kinds, cards = []memory.Kind{memory.Kind(strings.ToLower(kind))}, nil
				if !slices.Contains([]memory.Kind{memory.Fact, memory.Solution, memory.Note, memory.Preference, memory.Turn},
					f.Kinds[0]) {
					return i18n.Errorf("--kind must be fact, solution, note, preference or turn")
				}
			}
			if a.json {
				return a.listAsJSON(cmd.Context(), m, f, cards)
			}
			return a.listAsLines(cmd.Context(), m, f, cards)
		})
	cmd.Flags().StringVar(&kind, "kind", "", "only this `KIND`: fact, solution, note, preference or turn")
	cmd.Flags().BoolVar(&f.All, "all", false, "other projects' memories too")
	cmd.Flags().BoolVar(&f.Inactive, "inactive", false, "also what is superseded, refuted, retired or expired")
	cmd.Flags().BoolVar(&promoted, "promoted", false, "list the skills that promote wrote")
	return cmd
}

func (a *app) listAsLines(ctx context.Context, m actions.Mind, f memory.Filter, cards []handover.Card) error {
	for _, c := range cards {
		a.say("%s (%s) %s", c.ID, c.Title(), text.Cut(c.Next, 100))
	}
	listed := len(cards)
	err := m.Each(ctx, f, func(item memory.Item) error {
		listed++
		a.say("%s", m.Seen(item, m.Scope, m.Root).Line(160))
		return nil
	})
	if err == nil && listed == 0 {
		a.speak("Nothing is remembered here. Start with: belay remember TEXT")
	}
	return err
}

// listAsJSON prints what printJSON would, one memory at a time. A failure leaves the object unclosed.
func (a *app) listAsJSON(ctx context.Context, m actions.Mind, f memory.Filter, cards []handover.Card) error {
	out := bufio.NewWriter(os.Stdout)
	put := func(before, indent string, value any) error {
		var data bytes.Buffer
		encoder := json.NewEncoder(&data)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent(indent, "  ")
		if err := encoder.Encode(value); err != nil {
			return err
		}
		_, err := fmt.Fprintf(out, "%s%s", before, bytes.TrimSpace(data.Bytes()))
		return err
	}
	if err := put("{\n  \"cards\": ", "  ", withoutNils(reflect.ValueOf(cards)).Interface()); err != nil {
		return err
	}
	fmt.Fprint(out, ",\n  \"memories\": [")
	before, end := "\n    ", "]\n}\n"
	err := m.Each(ctx, f, func(item memory.Item) error {
		a.answered = true
		err := put(before, "    ", item)
		before, end = ",\n    ", "\n  ]\n}\n"
		return err
	})
	if err != nil {
		return err
	}
	a.answered = true
	fmt.Fprint(out, end)
	return out.Flush()
}

func (a *app) memoryShow() *cobra.Command {
	return a.withMemory("show ID", "Show a memory, a card or a session's conversation",
		func(_ *cobra.Command, m actions.Mind, args []string) error {
			f, err := m.Look(args[0], true, true)
			switch {
			case err != nil:
				return err
			case f.Turns != "":
				return a.report(map[string]string{"id": args[0], "text": f.Turns}, func() { a.say("%s", f.Turns) })
			case f.Card != nil:
				return a.report(*f.Card, func() { a.showCard(*f.Card) })
			}
			return a.report(f.Memory, func() { a.say("%s", f.Memory.Detail()) })
		})
}

func (a *app) memoryJudge(verb, short string, j memory.Judgement) *cobra.Command {
	var evidence string
	cmd := a.withMemory(verb+" ID", short, func(_ *cobra.Command, m actions.Mind, args []string) error {
		item, err := m.Holder(args[0], true).Judge(args[0], j, evidence)
		if err != nil {
			return err
		}
		return a.report(item, func() { a.speak("%s is %s.", item.ID, j.Word()) })
	})
	cmd.Flags().StringVar(&evidence, "verified-by", "", "the `EVIDENCE`, such as a command and its result")
	return cmd
}

func (a *app) showCard(c handover.Card) {
	a.say("%s (%s)\n%s", c.ID, c.Title(), c.String())
	for _, flag := range c.Flags() {
		a.say("%s", painted{yellow, flag})
	}
}

func (a *app) memoryBrief() *cobra.Command {
	var last int
	cmd := a.withMemory("brief", "Show what the latest session gets back after compaction",
		func(_ *cobra.Command, m actions.Mind, _ []string) error {
			if err := atLeastOne("last", last); err != nil {
				return err
			}
			cards, err := m.Cards.List(m.Scope)
			if err != nil {
				return err
			}
			pads := memoryhook.Notepads(a.home, m.Scope, last)
			return a.report(map[string]any{"sessions": pads, "cards": cards}, func() {
				for _, pad := range pads {
					a.speak("%s (last prompt %s)\n%s", painted{bold, pad.ID}, pad.Prompted.Local().Format("2006-01-02 15:04"),
						cmp.Or(pad.Record, i18n.T("Nothing is on record.")))
				}
				if len(pads) == 0 {
					a.speak("No session of the last 7 days is on record here.")
				}
				for _, c := range cards {
					a.showCard(c)
				}
			})
		})
	cmd.Flags().IntVar(&last, "last", 1, "show the last `N` sessions")
	return cmd
}

func (a *app) memoryStats() *cobra.Command {
	return a.withMemory("stats", "Count memories by kind, and solutions by stage",
		func(_ *cobra.Command, m actions.Mind, _ []string) error {
			stats, err := m.Stats(m.Scope)
			if err != nil {
				return err
			}
			return a.report(stats, func() { a.say("%s", stats.String()) })
		})
}

func (a *app) memoryForget() *cobra.Command {
	return a.withMemory("forget ID...", "Delete memories or cards for good",
		func(_ *cobra.Command, m actions.Mind, args []string) error {
			if err := m.Delete(true, args...); err != nil {
				return err
			}
			return a.report(map[string]any{"forgotten": args}, func() { a.speak("Forgot %s.", strings.Join(args, ", ")) })
		})
}

func (a *app) memoryPrune() *cobra.Command {
	var dry bool
	cmd := a.withMemory("prune", "Delete old history and what no longer holds, in every project",
		func(cmd *cobra.Command, m actions.Mind, _ []string) error {
			unsent, err := client.Unsent(m.Place.Home, m.DB)
			if err != nil {
				return err
			}
			n, err := m.PruneOld(cmd.Context(), dry, unsent)
			if err != nil {
				return err
			}
			format := i18n.Text("Deleted %s of history, %d expired, and %d superseded, refuted or retired.")
			if dry {
				format = "Would delete %s of history, %d expired, and %d superseded, refuted or retired."
			}
			return a.report(n, func() {
				a.speak(format, i18n.Count(n.Turns, "%d turn"), n.Expired, n.Inactive)
			})
		})
	cmd.Flags().BoolVar(&dry, "dry-run", false, "only count")
	return cmd
}

func (a *app) memoryPromote() *cobra.Command {
	return a.withMemory("promote ID", "Turn a proven solution into a skill",
		func(cmd *cobra.Command, m actions.Mind, args []string) error {
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			item, err := m.Holder(args[0], true).Get(args[0])
			if err != nil {
				return err
			}
			return a.showSkills(skill.Write(who, item))
		})
}

func (a *app) showSkills(skills []skill.Skill, err error) error {
	if err != nil {
		return err
	}
	return a.report(map[string]any{"skills": skills}, func() {
		for _, skill := range skills {
			a.say("%s: %s", skill.ID, skill.Path)
		}
		if len(skills) == 0 {
			a.speak("No memory has been promoted.")
		}
	})
}
