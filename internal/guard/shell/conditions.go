package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// conditions is what is known to be true inside a branch. Every branch is followed,
// but in `git stash || X` the stash has failed when X runs, and in `[ -f a ] || X`
// the file is missing, so X cannot overwrite it.
type conditions struct {
	fallible int      // how many programs so far were not dependable
	tested   fileTest // the latest test
	absent   []string // files that are missing if this point is reached
}

// dependable are the programs that either succeed or only ask whether there is
// anything to save, as in `git diff --quiet || git stash`.
const dependable = "git cd pushd popd pwd echo printf true : test [ mkdir cp date grep wc set"

// A fileTest asks whether path is there or, if negated, whether it is missing.
// The path is empty for any other test.
type fileTest struct {
	path    string
	negated bool
}

const existenceTests = "-e -f -s"

func (c *Call) fileTest() (t fileTest) {
	args := c.Args
	if c.Name == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	t.negated = len(args) > 0 && args[0] == "!"
	if t.negated {
		args = args[1:]
	}
	if len(args) == 2 && Among(args[0], existenceTests) && Known(args[1]) {
		t.path = c.Abs(args[1])
	}
	return t
}

func (x *expander) fileTest(expr syntax.TestExpr) (t fileTest) {
	test, ok := expr.(*syntax.UnaryTest)
	if !ok {
		return t
	}
	if test.Op == syntax.TsNot {
		t = x.fileTest(test.X)
		t.negated = !t.negated
	} else if word, ok := test.X.(*syntax.Word); ok && Among(test.Op.String(), existenceTests) {
		if path := x.literal(word); Known(path) {
			t.path = x.Abs(path)
		}
	}
	return t
}

// testIn returns the file test that a statement, just followed, consists of.
func (s *Shell) testIn(stmt *syntax.Stmt) (t fileTest) {
	switch node := stmt.Cmd.(type) {
	case *syntax.TestClause:
		t = s.tested
	case *syntax.CallExpr:
		if len(node.Args) > 0 && Among(node.Args[0].Lit(), "test [") {
			t = s.tested
		}
	}
	t.negated = t.negated != stmt.Negated
	return t
}

// Absent reports whether this point is reached only if path is missing or empty.
func (s *Shell) Absent(path string) bool {
	return len(s.absent) > 0 && slices.Contains(s.absent, s.Abs(path))
}

// assuming follows a branch that is taken when a test has this result.
func (s *Shell) assuming(t fileTest, result bool, branch func()) {
	if t.path != "" && t.negated == result {
		s.absent = append(s.absent, t.path)
		defer func() { s.absent = s.absent[:len(s.absent)-1] }()
	}
	branch()
}

// withoutSaves follows a branch in which the saves numbered from..to did not happen.
func (s *Shell) withoutSaves(from, to int, branch func()) {
	s.observer.Doubt(from, to, 1)
	branch()
	s.observer.Doubt(from, to, -1)
}

// doubtSince marks the saves from this number on as uncertain, for the rest of the command line.
func (s *Shell) doubtSince(from int) { s.observer.Doubt(from, s.observer.Saves(), 1) }

// andOr follows a list joined by && and ||.
func (s *Shell) andOr(links []*syntax.BinaryCmd, stdin string) string {
	var out strings.Builder
	previous, from, fallible := links[0].X, s.observer.Saves(), s.fallible
	out.WriteString(s.statement(previous, stdin))
	test := s.testIn(previous)
	skippable := -1 // the first save that a failure before it would skip
	for _, link := range links {
		or, to := link.Op == syntax.OrStmt, s.observer.Saves()
		if s.fallible > fallible && skippable < 0 {
			skippable = to
		}
		if or && leaves(link.Y) { // past `a || exit`, a is known to have succeeded
			s.dirIfCdFails, skippable, fallible = "", -1, s.fallible
		}
		if or == previous.Negated { // the previous command succeeded
			from = to
		}
		if or && s.fallible > fallible {
			test = fileTest{} // something else may have failed
		}
		// In $(pwd || echo .) the first command has printed a path, so the fallback's output is left out.
		answered := or && strings.HasPrefix(out.String(), "/")
		s.withoutSaves(from, to, func() {
			s.assuming(test, !or, func() {
				if printed := s.statement(link.Y, stdin); !answered {
					out.WriteString(printed)
				}
			})
		})
		if next := s.testIn(link.Y); or {
			test = fileTest{}
		} else if next.path != "" {
			test = next
		}
		previous, from = link.Y, to
	}
	if skippable >= 0 {
		s.doubtSince(skippable)
	}
	return out.String()
}

// branches follows an if with its elif and else parts.
func (s *Shell) branches(node *syntax.IfClause, stdin string) (out string) {
	if node == nil {
		return ""
	}
	if len(node.Cond) == 0 {
		return s.list(node.Then, stdin)
	}
	start, fallible := s.observer.Saves(), s.fallible
	out = s.list(node.Cond, stdin)
	last, then := node.Cond[len(node.Cond)-1], s.observer.Saves()
	test, skippable := s.testIn(last), s.fallible > fallible
	failedInThen, failedInElse := then, start
	if last.Negated {
		failedInThen, failedInElse = start, then
	}
	s.withoutSaves(failedInThen, then, func() {
		s.assuming(test, true, func() { out += s.list(node.Then, stdin) })
	})
	end := s.observer.Saves()
	s.withoutSaves(failedInElse, end, func() {
		s.assuming(test, false, func() { out += s.branches(node.Else, stdin) })
	})
	if skippable && (node.Else == nil || end == s.observer.Saves() && !slices.ContainsFunc(node.Else.Then, leaves)) {
		s.doubtSince(then)
	}
	return s.bounded(out)
}
