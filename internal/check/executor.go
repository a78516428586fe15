package check

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
)

const runsSchema = `CREATE TABLE verdict_runs (
	clone TEXT NOT NULL, tree TEXT NOT NULL, command TEXT NOT NULL, toolchain TEXT NOT NULL,
	at INTEGER NOT NULL, result BLOB NOT NULL, UNIQUE (clone, tree, command, toolchain))`

// These bound the cache of each clone.
const keptRuns, keptBytes = 200, 200_000_000

// An executor runs checks in the working tree or in a copy, and remembers the runs.
type executor struct {
	*Checker
	req Request
}

// inPlace runs check in the working tree.
func (r executor) inPlace(ctx context.Context, check runner.Check, doing string) (*run, error) {
	return r.execute(ctx, check, r.project.Repo.Root, nil, doing)
}

// inCopy runs check on tree in the scratch copy.
func (r executor) inCopy(ctx context.Context, tree git.Tree, check runner.Check, doing string) (_ *run, err error) {
	r.req.progress(i18n.F("%s: copying", doing), 0)
	dir, err := r.project.Dir("scratch")
	if err != nil {
		return nil, err
	}
	copied, err := basecopy.Prepare(ctx, r.project.Repo, r.trees, tree, dir, basecopy.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, copied.Release()) }()
	ran, err := r.execute(ctx, check, copied.Root, copied.Env, doing)
	if err == nil {
		ran.InCopy = true
	}
	return ran, err
}

// on returns a run of check on tree: a remembered one, or else a new one in the copy.
func (r executor) on(ctx context.Context, tree git.Tree, check runner.Check, doing string) (*run, error) {
	if ran, err := r.recall(tree, check, false); ran != nil || err != nil {
		return ran, err
	}
	ran, err := r.inCopy(ctx, tree, check, doing)
	if err != nil {
		return nil, err
	}
	return ran, r.remember(tree, ran)
}

func (r executor) execute(
	ctx context.Context, check runner.Check, root string, env []string, doing string,
) (*run, error) {
	r.req.progress(doing+": "+check.Command, 0)
	// Emptied first too, so that what a killed check left is never read as a report.
	if err := os.RemoveAll(r.project.Path("run")); err != nil {
		return nil, err
	}
	temp, err := r.project.Dir("run")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	opts := runner.Options{
		Root: root, Origin: r.project.Repo.Root, Temp: temp,
		Env:      slices.Concat(r.req.Env, env, []string{"BELAY_CHECK=1"}),
		Progress: func(tests int) { r.req.progress(doing+": "+check.Command, tests) },
	}
	if r.req.Sandbox != nil {
		opts.Wrap = func(argv []string, dir string) []string { return r.req.Sandbox(argv, dir, []string{root, temp}) }
	}
	result, err := runner.Run(ctx, check, opts)
	return &run{Result: result, At: time.Now(), EnvKey: r.envKey(), check: check}, err
}

// envKey tells whether two runs had the same environment.
func (r executor) envKey() string {
	return approval.ID(approval.Hash(slices.Sorted(slices.Values(filter(r.req.Env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name != "_" && name != "PWD" && name != "OLDPWD" && name != "SHLVL"
	})))...))
}

// commandKey keeps apart runs that a host started, which lack its credentials
// and may be sandboxed, from those of a person.
func (r executor) commandKey(check runner.Check) string {
	setting := "terminal"
	if r.req.Sandbox != nil {
		setting = "sandbox"
	} else if r.req.Hosted {
		setting = "host"
	}
	return approval.Hash(append([]string{setting, check.Dir, check.Command}, check.Reports...)...)
}

func (r executor) toolchain(check runner.Check) string {
	return runner.Fingerprint(check, r.project.Repo.Root, r.req.Env)
}

// recall finds a run of check on tree with today's toolchain and dependencies,
// or, if earlier is set, the oldest one with any others.
func (r executor) recall(tree git.Tree, check runner.Check, earlier bool) (*run, error) {
	var data []byte
	err := r.project.DB.QueryRow(`SELECT result FROM verdict_runs
		WHERE clone = ? AND tree = ? AND command = ? AND (toolchain != ?) = ? ORDER BY at LIMIT 1`,
		r.project.Clone(), string(tree), r.commandKey(check), r.toolchain(check), earlier).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ran := &run{check: check, cached: true}
	if err := ran.decode(data); err != nil || ran.stillborn() { // an earlier version kept those
		return nil, err
	}
	return ran, nil
}

func (r executor) remember(tree git.Tree, ran *run) error {
	if ran.blind() != "" || ran.stillborn() {
		return nil // the cause may be gone next time
	}
	data, err := ran.encode()
	if err != nil {
		return err
	}
	clone := r.project.Clone()
	return r.project.DB.Tx(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO verdict_runs VALUES (?, ?, ?, ?, ?, ?)`,
			clone, string(tree), r.commandKey(ran.check), r.toolchain(ran.check), ran.At.UnixNano(), data); err != nil {
			return err
		}
		var full bool
		err := tx.QueryRow(`SELECT count(*) > ? OR sum(length(result)) > ? FROM verdict_runs WHERE clone = ?`, keptRuns,
			keptBytes, clone).Scan(&full)
		if err != nil || !full {
			return err
		}
		// A tenth more goes, so that few runs pay for the sorting.
		_, err = tx.Exec(`DELETE FROM verdict_runs WHERE rowid IN (
			SELECT rowid FROM (SELECT rowid, row_number() OVER newest AS n, sum(length(result)) OVER newest AS size
				FROM verdict_runs WHERE clone = ? WINDOW newest AS (ORDER BY at DESC))
			WHERE n > ? OR n > 4 AND size > ?)`, clone, keptRuns*9/10, keptBytes*9/10)
		return err
	})
}
