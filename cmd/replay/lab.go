//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/proc"
)

// A lab is the scratch folder of one measurement, with what both benchmarks are told.
type lab struct {
	belay, checkout, dir string
	bare, test           string
	env, caches          []string
	rounds               int
	keep                 bool
	out                  *json.Encoder
}

func (l *lab) define(flags *flag.FlagSet) {
	flags.StringVar(&l.bare, "bare", "", "the shell `command` that a person runs for the tests")
	flags.StringVar(&l.test, "test", "", "belay's setting `test`, for a project in which it detects other checks")
	flags.IntVar(&l.rounds, "rounds", 3, "how often a whole run is timed")
	flags.BoolVar(&l.keep, "keep", false, "keep the scratch folder")
	flags.Func("env", "pass on `NAME`, or set NAME=VALUE; may be repeated", func(entry string) error {
		if !strings.Contains(entry, "=") {
			entry += "=" + os.Getenv(entry)
		}
		l.env = append(l.env, entry)
		return nil
	})
	flags.Func("cache", "`NAME=FOLDER`: give each side a hard-linked copy of FOLDER as NAME", func(entry string) error {
		l.caches = append(l.caches, entry)
		return nil
	})
}

func (l *lab) open(belay, checkout string) (err error) {
	if l.belay, err = realPath(belay); err != nil {
		return err
	}
	if l.checkout, err = realPath(checkout); err != nil {
		return err
	}
	// The copy of a linked worktree would share its index and HEAD with the original.
	if info, err := os.Lstat(filepath.Join(l.checkout, ".git")); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not the root of a clone", checkout)
	}
	if err := adoptOrphans(); err != nil {
		return err
	}
	l.dir, err = os.MkdirTemp("", "replay")
	return err
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (l *lab) close() error {
	if l.keep {
		fmt.Fprintln(os.Stderr, "replay: kept", l.dir)
		return nil
	}
	return os.RemoveAll(l.dir)
}

// A side is a copy of the checkout with a home and caches of its own, so that no side warms another.
type side struct {
	dir string
	env []string
}

// ownEnv is an environment that owes only PATH to the caller's.
func ownEnv(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
}

// newSide makes a side that stands at a commit.
func (l *lab) newSide(ctx context.Context, name, commit string) (*side, error) {
	root := filepath.Join(l.dir, name)
	home, temp, project := filepath.Join(root, "home"), filepath.Join(root, "tmp"), filepath.Join(root, "project")
	if err := errors.Join(os.MkdirAll(home, 0o755), os.MkdirAll(temp, 0o755)); err != nil {
		return nil, err
	}
	s := &side{dir: root, env: append(append(ownEnv(home), "TMPDIR="+temp), l.env...)}
	for _, cache := range l.caches {
		variable, seed, _ := strings.Cut(cache, "=")
		if _, err := s.output(ctx, "", "cp", "-al", seed, variable); err != nil {
			return nil, err
		}
		s.env = append(s.env, variable+"="+filepath.Join(root, variable))
	}
	if _, err := s.output(ctx, "", "cp", "-a", l.checkout, project); err != nil {
		return nil, err
	}
	s.dir = project
	if err := relocate(l.checkout, project); err != nil {
		return nil, err
	}
	_, err := s.git(ctx, "checkout", "-q", "-f", "-B", "replay", commit)
	return s, err
}

// relocate points a copy's installed launchers and editable installs at the copy.
// Otherwise its tests would run the original's code.
func relocate(from, to string) error {
	return filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		folder := filepath.Base(filepath.Dir(path))
		launcher := folder == "bin" || folder == ".bin"
		editable := filepath.Ext(path) == ".pth" || strings.HasPrefix(entry.Name(), "__editable__")
		if !launcher && !editable {
			return nil
		}
		content, err := os.ReadFile(path)
		if err != nil || bytes.IndexByte(content, 0) >= 0 || !bytes.Contains(content, []byte(from)) {
			return err
		}
		return os.WriteFile(path, bytes.ReplaceAll(content, []byte(from), []byte(to)), 0o644)
	})
}

// output runs a program that must succeed.
func (s *side) output(ctx context.Context, input string, argv ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	exit, err := proc.Run(ctx, proc.Cmd{Argv: argv, Dir: s.dir, Env: s.env, Stdin: strings.NewReader(input),
		Stdout: &stdout, Stderr: &stderr})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("%s: exit %d\n%s%s", strings.Join(argv, " "), exit.Code, &stdout, &stderr)
	}
	return stdout.String(), err
}

func (s *side) git(ctx context.Context, args ...string) (string, error) {
	return s.output(ctx, "", append([]string{"git", "--literal-pathspecs", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "user.name=dev", "-c", "user.email=dev@example.com"},
		args...)...)
}

// paths runs a git command that was given -z.
func (s *side) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := s.git(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// A timing is one run of a test command.
type timing struct {
	cost
	Exit     int  `json:"exit"`
	TimedOut bool `json:"timed_out,omitempty"`
	output   []byte
}

// time runs a shell command, which may fail. Zero is no limit.
func (s *side) time(ctx context.Context, command string, limit time.Duration) (*timing, error) {
	var out bytes.Buffer
	elapsed := startClock()
	exit, err := proc.Run(ctx, proc.Cmd{Argv: proc.Shell(command), Dir: s.dir, Env: s.env, Stdout: &out, Stderr: &out,
		Timeout: limit})
	const cannotRun, notFound = 126, 127
	if err == nil && (exit.Code == cannotRun || exit.Code == notFound) {
		err = fmt.Errorf("%s: %s", command, &out)
	}
	return &timing{elapsed(), exit.Code, exit.TimedOut, out.Bytes()}, err
}
