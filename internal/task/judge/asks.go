package judge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/usagelog"
)

// MaxRounds is how many versions of one task's change the checker reads.
const MaxRounds = 2

// maxRun bounds, in bytes, what the checker is shown of a test run.
const maxRun = 12 << 10

// A Plan is a task's file.
type Plan struct{ File, Text string }

// Plan asks what a plan forgot, once for each hash of its wording.
func (j *Judge) Plan(ctx context.Context, plan Plan, hash string) (o Opinion, err error) {
	if found, err := j.load(suggestions, hash, &o); found || err != nil {
		o.Cached, o.Usage.Tokens, o.Usage.Cost = true, 0, 0
		return o, err
	}
	if o = j.Ask(ctx, Question{Purpose: OnPlan, Parts: []Part{{planPart, plan.Text}}}); !o.Judged {
		return o, nil
	}
	return o, j.save(suggestions, hash, o)
}

// File asks whether a statement is true of a file. A file that no plan may name,
// or that is not there, gives a point without a call.
func (j *Judge) File(ctx context.Context, s *Source, file, statement string) Opinion {
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	content, err := s.read(file)
	if errors.Is(err, errAbsent) || errors.Is(err, errLink) {
		return Opinion{Judged: true, Points: []Point{{Kind: Refused, Text: file + " " + err.Error() + "."}}}
	} else if err != nil {
		return NotJudged(file + " " + err.Error())
	}
	q := Question{Purpose: OnFile, Lines: map[string]int{file: len(lines(content))},
		Parts: []Part{{"statement", statement}, {"file " + file, numbered(content)}}}
	if trial := q; trial.prepare() { // it would be cut, and a part proves nothing about the whole
		return NotJudged(fmt.Sprintf("%s is larger than the %d KB that are sent", file, maxBytes>>10))
	}
	return j.Ask(ctx, q)
}

// Refused is the kind of point that belay makes itself about a file that it will not read.
const Refused = "refused"

// about begins a question about a change. plan may be empty.
func about(purpose Purpose, plan Plan, c change) Question {
	q := Question{Purpose: purpose, Lines: map[string]int{}}
	if plan.Text != "" {
		q.Lines[plan.File] = len(lines(plan.Text))
		q.add(planPart, plan.File+"\n"+numbered(plan.Text))
	}
	for _, e := range c.edits {
		q.Lines[e.file] = len(lines(e.now))
		q.add("change to "+e.file, e.patch)
	}
	return q
}

func (j *Judge) askAbout(ctx context.Context, q Question, c change) Opinion {
	o := NotJudged("nothing that can be sent has changed")
	if len(c.edits) > 0 {
		o = j.Ask(ctx, q)
	}
	if c.withheld > 0 {
		o.Remark("Not sent: " + text.Count(c.withheld, "changed file") +
			" (ignored, secret, linked, binary or past the size limit).")
	}
	return o
}

// An Advice is an opinion on a change.
type Advice struct {
	Opinion
	// Searched counts the places that the search found. With none, ripple is not assessed.
	Searched int `json:"places_searched"`
	// Change identifies what was asked about; it is empty if nothing changed.
	Change string `json:"-"`
}

// Diff asks about the ripple, the first excess and special cases of a change.
func (j *Judge) Diff(ctx context.Context, s *Source, base git.Tree, plan Plan) (a Advice, err error) {
	c, err := s.since(ctx, base)
	if err != nil {
		return a, err
	}
	q, f := about(OnDiff, plan, c), s.search(ctx, c)
	q.Places = f.places
	q.add("search results", f.excerpts.String())
	a = Advice{Opinion: j.askAbout(ctx, q, c), Searched: len(f.places), Change: c.hash()}
	if f.partial {
		a.Remark("The search stopped at its limit.")
	}
	if a.Judged && !a.Cached {
		j.place.Record(usagelog.Event{Kind: usagelog.Advised, Scope: a.scope()})
	}
	return a, nil
}

func (a Advice) scope() *usagelog.Scope {
	s := &usagelog.Scope{Unassessed: a.Searched == 0}
	for _, p := range a.Points {
		switch {
		case p.Kind == ripple:
			s.Ripple++
		case isExcess(p):
			s.Excess++
		default:
			s.Special++
		}
	}
	return s
}

func (c change) hash() string {
	if len(c.edits) == 0 {
		return ""
	}
	var parts []string
	for _, e := range c.edits {
		parts = append(parts, e.file, e.patch)
	}
	return approval.Hash(parts...)
}

// Refute has the checker try to refute a change. attempt identifies one try at a task:
// a round is one version of its change, whichever models are asked about it.
// run is what the tests showed on these files, and is empty if they were not run.
func (j *Judge) Refute(
	ctx context.Context, s *Source, base git.Tree, plan Plan, run, attempt string,
) (o Opinion, err error) {
	c, err := s.since(ctx, base)
	if err != nil {
		return o, err
	}
	var read []string
	if _, err := j.load(rounds, attempt, &read); err != nil {
		return o, err
	}
	again := slices.Contains(read, c.hash())
	if !again && len(read) >= MaxRounds {
		return NotJudged(fmt.Sprintf("the checker has had its %d rounds on this task; the tests and a person decide "+
			"from here", MaxRounds)), nil
	}
	q := about(OnCheck, plan, c)
	q.length = s.length
	// masked first: half a secret is not recognised
	q.add("test run", text.Cut(secret.MaskValues(run, os.Environ()), maxRun))
	q.add("search results", s.search(ctx, c).excerpts.String())
	room := maxBytes - 8<<10
	for _, part := range q.Parts {
		room -= len(part.Text)
	}
	for _, e := range c.edits {
		if whole := numbered(e.now); len(e.touched) < q.Lines[e.file] && len(whole) < room {
			room -= len(whole)
			q.add("file "+e.file, whole)
		}
	}
	o = j.askAbout(ctx, q, c)
	if o.Judged && run == "" {
		o.Remark("It was shown no test run, since none is of these files; run belay check first.")
	}
	if !o.Judged || again {
		return o, nil
	}
	return o, j.save(rounds, attempt, append(read, c.hash()))
}

// Score grades a finished task's change against its plan.
func (j *Judge) Score(ctx context.Context, s *Source, base git.Tree, plan Plan) (Opinion, error) {
	c, err := s.since(ctx, base)
	if err != nil {
		return Opinion{}, err
	}
	return j.askAbout(ctx, about(OnScore, plan, c), c), nil
}
