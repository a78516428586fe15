package check

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/git"
)

// testCheck names the command that --test or the config's `test` gives.
const testCheck = "test"

// checksNow lists the checks of the working tree.
func (k *Checker) checksNow(ctx context.Context, cfg config.Config) ([]runner.Check, error) {
	tree, err := k.trees.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	files, err := k.trees.FS(ctx, tree)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	return k.checksOf(files, cfg), nil
}

// checksOf lists the checks of a tree: the test command or else the detected
// runners, and then the config's named checks.
func (k *Checker) checksOf(src runner.Source, cfg config.Config) []runner.Check {
	checks := []runner.Check{{Name: testCheck, Dir: ".", Command: cfg.Test, Reports: cfg.Report}}
	if cfg.Test == "" {
		checks = runner.Detect(src, k.project.Repo.Root)
	}
	for _, named := range cfg.Checks {
		// A named check replaces a detected one of that name.
		checks = slices.DeleteFunc(checks, func(c runner.Check) bool { return c.Name == named.Name })
		checks = append(checks, runner.Check{
			Name: named.Name, Dir: cmp.Or(named.Dir, "."), Command: named.Run, Reports: named.Report, Slow: named.Slow,
			Timeout: named.Timeout,
		})
	}
	for i := range checks {
		checks[i].Timeout = cmp.Or(checks[i].Timeout, cfg.Timeout)
		checks[i] = runner.Resolve(checks[i], src)
	}
	return checks
}

// A plan is what to run on each side.
type plan struct {
	cfg          config.Config
	now, earlier []runner.Check
	slow         []runner.Check // left out
	findings     []Finding
}

func (k *Checker) plan(ctx context.Context, req Request, base, current git.Tree) (p plan, err error) {
	baseFS, err := k.trees.FS(ctx, base)
	if err != nil {
		return p, err
	}
	defer baseFS.Close()
	currentFS, err := k.trees.FS(ctx, current)
	if err != nil {
		return p, err
	}
	defer currentFS.Close()

	if p.cfg, p.findings, err = k.configFor(req, baseFS, currentFS); err != nil {
		return p, err
	}
	if req.Test != "" {
		p.cfg.Test, p.cfg.Checks = req.Test, nil
	}
	p.now = k.checksOf(currentFS, p.cfg)
	p.earlier = filter(k.checksOf(baseFS, p.cfg), func(c runner.Check) bool { return holds(baseFS, c.Dir) })
	// Beside those that are asked to stay out: a sparse checkout lacks folders, which cannot have changed.
	absent := func(c runner.Check) bool {
		if slices.Contains(req.Skip, c.Name) || isExternal(p.cfg, c.Name) {
			return true
		}
		_, err := os.Stat(filepath.Join(k.project.Repo.Root, c.Dir))
		return err != nil && holds(currentFS, c.Dir)
	}
	p.now, p.earlier = slices.DeleteFunc(p.now, absent), slices.DeleteFunc(p.earlier, absent)
	if req.Quick {
		quick := func(c runner.Check) bool { return !c.Slow }
		p.slow = filter(p.now, func(c runner.Check) bool { return c.Slow })
		p.now, p.earlier = filter(p.now, quick), filter(p.earlier, quick)
	}
	if req.Hosted {
		err = k.keepTrusted(&p)
	}
	return p, err
}

func isExternal(cfg config.Config, name string) bool {
	return slices.ContainsFunc(cfg.Checks, func(c config.Check) bool { return c.Name == name && c.External })
}

func holds(tree *git.TreeFS, dir string) bool {
	return slices.ContainsFunc(tree.Files(), func(file string) bool { return under(file, dir) })
}

// configFor returns the config to check by, and a finding if it changed without
// a person's consent. A host then keeps to the last one that a person approved.
func (k *Checker) configFor(req Request, baseFS, currentFS *git.TreeFS) (config.Config, []Finding, error) {
	onDisk, err := k.project.ConfigText()
	if err != nil {
		return config.Config{}, nil, err
	}
	inBase, err := baseFS.ReadFile(config.ProjectFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, nil, err
	}
	hash := config.Hash(onDisk)
	latest, approvedText, err := k.book.Latest(approvedConfig)
	if err != nil {
		return config.Config{}, nil, err
	}
	ignored := onDisk != nil && !slices.Contains(currentFS.Files(), config.ProjectFile)
	accepted := hash == latest || hash == config.Hash(inBase) || ignored && latest == ""
	if accepted && req.Hosted {
		if accepted, err = k.book.Has(approvedConfig, hash); err != nil {
			return config.Config{}, nil, err
		}
	}
	var findings []Finding
	if !accepted {
		findings = []Finding{{Kind: Policy, File: config.ProjectFile,
			Message: i18n.T("belay's config changed, and no person has approved the change.")}}
		if fault := k.ConfigFault(); fault != nil {
			findings[0].Kind = Unrun // there is nothing that a person could approve
			findings[0].Message = i18n.F("belay's config changed, and cannot be used: %s", fault.Error())
		}
		if req.Hosted {
			onDisk = []byte(approvedText)
		}
	}
	cfg, err := config.Load(k.project.Home, onDisk)
	if err != nil {
		return cfg, nil, UsageError{err}
	}
	return cfg, findings, nil
}

// keepTrusted takes out the commands that no person has seen.
func (k *Checker) keepTrusted(p *plan) error {
	unseen, err := k.unseen(slices.Concat(p.now, p.earlier))
	if err != nil {
		return err
	}
	isUnseen := func(c runner.Check) bool { return slices.Contains(unseen, c.Command) }
	for _, waiting := range filter(p.now, isUnseen) {
		p.findings = append(p.findings, Finding{Kind: Unrun, Check: waiting.Name,
			Message: i18n.F("`%s` is new here, and runs only once a person allows it: belay approve", waiting.Command)})
		// Its tests are not gone, whatever ran them before.
		p.earlier = slices.DeleteFunc(p.earlier, func(c runner.Check) bool {
			return c.Name == waiting.Name || c.Dir == waiting.Dir && named(p.now, c.Name) == nil
		})
	}
	p.now = slices.DeleteFunc(p.now, isUnseen)
	for i, check := range p.earlier {
		if same := named(p.now, check.Name); same != nil && isUnseen(check) {
			p.earlier[i] = *same
		}
	}
	p.earlier = slices.DeleteFunc(p.earlier, isUnseen)
	return nil
}

func (k *Checker) unseen(checks []runner.Check) (commands []string, err error) {
	for _, check := range checks {
		seen, err := k.book.Has(approvedCommand, approval.Hash(check.Command))
		if err != nil {
			return nil, err
		}
		if !seen && !slices.Contains(commands, check.Command) {
			commands = append(commands, check.Command)
		}
	}
	return commands, nil
}

func named(checks []runner.Check, name string) *runner.Check {
	if i := slices.IndexFunc(checks, func(c runner.Check) bool { return c.Name == name }); i >= 0 {
		return &checks[i]
	}
	return nil
}
