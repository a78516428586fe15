package contextcost

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
)

// GiveWayOff is how a user gets back all that belay holds back beside another harness.
const GiveWayOff = "belay config --user give_way false, then belay doctor --fix"

// A Twin is a skill of belay's, and the plugin's skill that does the same job.
type Twin struct{ Ours, Theirs string }

// twinOf names belay's skill for the job of another harness's skill. The skills
// that plan, prove and remember have no twins, since they work with belay's own tools.
func twinOf(theirs string) string {
	switch theirs {
	case "systematic-debugging", "debug":
		return "belay-debug"
	case "requesting-code-review", "code-review", "review":
		return "belay-review"
	case "security-review", "security-audit":
		return "belay-security-audit"
	case "finishing-a-development-branch", "release", "ship":
		return "belay-ship"
	case "docker":
		return "belay-docker"
	}
	return ""
}

// personal surveys only the user's own settings, which hold in every project.
func personal(h host.Host) []*survey.Survey {
	file, _ := h.HookFile() // doctor reports a missing home
	return surveys([]host.Host{h}, "", filepath.Dir(file))
}

// twins lists belay's skills whose job a known plugin does in every project.
func twins(h host.Host) (found []Twin) {
	for _, part := range skillsOfKeptHarnesses(h) {
		ours := twinOf(strings.TrimPrefix(part.Name, part.Plugin+":"))
		if ours != "" && !slices.ContainsFunc(found, func(t Twin) bool { return t.Ours == ours }) {
			found = append(found, Twin{ours, part.Name})
		}
	}
	return found
}

// skillsOfKeptHarnesses lists the skills of the user's known plugins. A tool that
// belay replaces does not count, since its user is about to lose its skills.
func skillsOfKeptHarnesses(h host.Host) (skills []Part) {
	for _, s := range personal(h) {
		for _, p := range s.Plugins() {
			kept := slices.ContainsFunc(harnesses(), func(k harness) bool { return k.named(p.Name()) && !k.replaced() })
			if kept && p.Dir != "" {
				s.AddSkills(p.Dir, Part{Plugin: p.Name()})
			}
		}
		skills = append(skills, s.Parts...)
	}
	return skills
}

// SkippedTwins lists the twins that an install leaves out.
func SkippedTwins(home store.Home, h host.Host) []Twin {
	if cfg, err := config.Load(home, nil); err != nil || !cfg.GiveWay { // doctor reports a broken config
		return nil
	}
	return twins(h)
}

// AbsentTwins lists the twins that are not installed, so that doctor does not report them.
func AbsentTwins(h host.Host) []Twin {
	dir, _ := h.SkillDir() // planSkills reports a missing home
	return slices.DeleteFunc(twins(h), func(t Twin) bool {
		_, err := os.Stat(filepath.Join(dir, t.Ours, "SKILL.md"))
		return err == nil
	})
}

// DescribeTwins words a list of twins for a person.
func DescribeTwins(found []Twin) string {
	var pairs []string
	for _, t := range found {
		pairs = append(pairs, i18n.F("%s (you have %s)", t.Ours, t.Theirs))
	}
	return strings.Join(pairs, ", ")
}

// contextAdders names the known harnesses that put text of their own into a session.
func contextAdders(surveys []*survey.Survey) (names []string) {
	for _, n := range recognise(tracesIn(surveys)) {
		if n.addsContext {
			names = append(names, n.Name)
		}
	}
	return names
}

// besideMarks gives the file that stands for all projects, then the one for this worktree.
func besideMarks(place project.Place, h host.Host) []string {
	marks := []string{place.Home.Path("beside", h.Name())}
	if place.Repo != nil {
		marks = append(marks, marks[0]+"-"+place.Worktree())
	}
	return marks
}

// ForgetWorktree removes what GiveWay noted of a worktree that is gone.
func ForgetWorktree(home store.Home, worktree string) (err error) {
	for _, h := range hosts.All() {
		err = errors.Join(err, setMark(home.Path("beside", h.Name()+"-"+worktree), false))
	}
	return err
}

// Crowded reports whether GiveWay last found another harness that adds to this
// host's sessions. It reads no settings, so that a hook can afford it.
func Crowded(place project.Place, h host.Host) bool {
	return slices.ContainsFunc(besideMarks(place, h), func(mark string) bool {
		_, err := os.Stat(mark)
		return err == nil
	})
}

// GiveWay records for Crowded which hosts have such a harness, and returns a
// sentence on each thing that belay holds back. place.Repo may be nil.
func GiveWay(place project.Place, hosts []host.Host) (said []string, err error) {
	cfg, _ := place.Settings() // doctor reports a broken config
	for _, h := range hosts {
		names, marks := contextAdders(personal(h)), besideMarks(place, h)
		everywhere := names != nil
		err = errors.Join(err, setMark(marks[0], everywhere))
		if place.Repo != nil {
			if !everywhere {
				names = contextAdders(surveys([]host.Host{h}, place.Repo.Root, place.Repo.Root))
			}
			err = errors.Join(err, setMark(marks[1], !everywhere && names != nil))
		}
		if names != nil && cfg.GiveWay {
			said = append(said, i18n.F("%s: beside %s, belay halves the memory notes that it adds to a prompt. "+
				"Your rules stay whole.", h.Name(), strings.Join(names, i18n.Among(" and ", "list| and "))))
		}
		if absent := AbsentTwins(h); len(absent) > 0 {
			said = append(said, i18n.F("%s: not installed: %s.", h.Name(), DescribeTwins(absent)))
		}
	}
	if said != nil {
		said = append(said, i18n.T("To have all of belay: "+GiveWayOff))
	}
	return said, err
}

// setMark makes an empty file, or removes it. It writes only if that changes
// something, since doctor also runs in sandboxes.
func setMark(path string, on bool) error {
	if _, err := os.Lstat(path); (err == nil) == on {
		return nil
	} else if !on {
		return os.RemoveAll(path)
	}
	return disk.WritePrivate(path, nil)
}
