package check

import (
	"context"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
)

// freshFor is how long a remembered run of the base is believed without a second look.
const freshFor = 10 * time.Minute

// doubt turns into Unrun the findings that the circumstances of a run explain
// as well as the change does.
func (t *trial) doubt(ctx context.Context, findings []Finding) error {
	if t.base == t.current {
		return nil
	}
	for _, p := range filter(t.pairs, func(p *pair) bool { return p.onBase && p.onNow }) {
		var own []*Finding
		for i := range findings {
			if findings[i].Check == p.after.check.Name {
				own = append(own, &findings[i])
			}
		}
		if err := t.doubtOldRun(ctx, p, own); err != nil {
			return err
		}
		if err := t.doubtCopy(ctx, p, own); err != nil {
			return err
		}
		if t.edits.dependenciesChanged() && !p.ownPackages {
			for _, f := range filter(own, func(f *Finding) bool { return f.Kind == Preexisting }) {
				f.unrun("%s fails on the base too, but the base ran with the changed dependencies, which may be the cause.")
				f.Inherited = true
			}
		}
	}
	return nil
}

// unrun makes f a gap in the evidence. The format why takes its name.
func (f *Finding) unrun(why i18n.Text) {
	f.Kind, f.Message = Unrun, explain(i18n.F(why, f.Name()), f.Message)
}

// doubtOldRun runs the base again before an old run of it is used to blame the
// change: a database may have gone down since, or a variable been unset.
func (t *trial) doubtOldRun(ctx context.Context, p *pair, findings []*Finding) error {
	blamed := filter(findings, func(f *Finding) bool {
		return p.before.promised[f.id()] == "" &&
			(f.Kind == Regressed || f.Kind == Broken && f.Line == 0 || f.Kind == Skipped)
	})
	if len(blamed) == 0 || !p.before.cached || p.ownPackages ||
		time.Since(p.before.At) < freshFor && p.before.EnvKey == t.envKey() {
		return nil
	}
	again, err := t.inCopy(ctx, t.base, p.before.check, i18n.T("base again"))
	if err != nil {
		return err
	}
	held := true
	for _, f := range blamed {
		if again.shows(*f) && again.sign(*f) == p.after.sign(*f) {
			f.unrun("%s ran well on the base earlier, and no longer does there either: something outside the project's files " +
				"has changed.")
			held = false
		}
	}
	if !held || p.before.promised != nil {
		return nil
	}
	p.before.At, p.before.EnvKey = again.At, again.EnvKey
	return t.remember(t.base, p.before)
}

// doubtCopy catches a test that cannot work in the scratch copy, say for want of
// build output. Its failure there would pass a regression off as an old failure.
// The control is the working tree's own content, run in the copy.
func (t *trial) doubtCopy(ctx context.Context, p *pair, findings []*Finding) error {
	suspects := filter(findings, func(f *Finding) bool {
		return f.Kind == Preexisting && p.before.sign(*f) != p.after.sign(*f) ||
			f.Kind == Failing && p.before.sign(*f) == "skipped"
	})
	if len(suspects) == 0 || !p.before.InCopy {
		return nil
	}
	control, err := t.control(ctx, p)
	if err != nil {
		return err
	}
	for _, f := range suspects {
		if sign := control.sign(*f); sign == p.before.sign(*f) && sign != "absent" {
			f.unrun("%s fails, and does not work in a copy of the project, so the base cannot show whether it passed before.")
		}
	}
	return nil
}

// control runs the working tree's content in the copy, once.
func (t *trial) control(ctx context.Context, p *pair) (_ *run, err error) {
	if p.control == nil {
		p.control, err = t.inCopy(ctx, t.current, p.after.check, i18n.T("working tree, in the copy"))
	}
	return p.control, err
}
