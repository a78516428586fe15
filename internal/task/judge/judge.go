package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/usagelog"
	"github.com/belay/belay/internal/task/judge/model"
)

// After maxFailures failed calls in a row a Judge makes no more, so that a long
// list of questions to a dead endpoint costs only two time-outs.
const maxFailures = 2

// A Judge puts questions to a model, for the length of one command.
type Judge struct {
	home   store.Home
	db     *store.DB
	cfg    config.Config
	choice model.Choice
	place  project.Place

	failures int
	failure  error
}

// Open returns a judge. It calls nothing until it is asked a question.
func Open(p *project.Project, choice model.Choice) (*Judge, error) {
	cfg, err := project.Place{Home: p.Home}.Settings()
	if err != nil {
		return nil, err
	}
	return &Judge{home: p.Home, db: p.DB, cfg: cfg, choice: choice, place: p.Place}, p.DB.Migrate("judge", schema)
}

// Ask puts a question to the model; every question goes through it. Only a valid answer is cached.
func (j *Judge) Ask(ctx context.Context, q Question) Opinion {
	cut := q.prepare()
	parts, _ := json.Marshal(q.Parts) // strings always encode
	key := approval.Hash(q.Purpose.system(), string(parts), j.cfg.Judge.ModelFor(string(q.Purpose)),
		j.cfg.Judge.Transport, j.cfg.Judge.Endpoint, j.otherVendor())
	var o Opinion
	if found, err := j.load(answers, key, &o); err != nil {
		return NotJudged(err.Error())
	} else if found {
		o.Cached, o.Usage.Tokens, o.Usage.Cost = true, 0, 0
		return o
	}
	o = j.call(ctx, &q)
	if cut {
		o.Remark(fmt.Sprintf("Only the first %d KB were read.", maxBytes>>10))
	}
	if o.Judged {
		if err := errors.Join(j.save(answers, key, o), j.record(key, q, o)); err != nil {
			o.Remark("The answer was not kept: " + err.Error())
		}
	}
	return o
}

// otherVendor keeps a cross-check from being answered by the first model's cache.
func (j *Judge) otherVendor() string {
	if !j.choice.Other {
		return ""
	}
	t, _, err := model.Choose(j.home, j.cfg, j.choice)
	if err != nil {
		return "none"
	}
	return t.Name()
}

// call asks the model without the cache. The caller has called q.prepare.
func (j *Judge) call(ctx context.Context, q *Question) Opinion {
	if j.failures >= maxFailures {
		return NotJudged(j.failure.Error())
	}
	t, note, err := model.Choose(j.home, j.cfg, j.choice)
	if err != nil {
		return NotJudged(err.Error())
	}
	ask := model.Ask{System: q.Purpose.system(), Prompt: q.prompt(), Schema: q.Purpose.schema(),
		Model: j.cfg.Judge.ModelFor(string(q.Purpose))}
	estimate := int64(len(ask.System)+len(ask.Prompt)) / 4
	entry, err := j.reserve(q.Purpose, estimate, time.Now())
	if err != nil {
		return NotJudged(err.Error())
	}
	answer, err := t.Ask(ctx, ask)
	if err == nil && answer.Usage.Tokens == 0 { // an endpoint that reports nothing still counts against the cap
		answer.Usage.Tokens = estimate + int64(len(answer.Text))/4
	}
	o := Opinion{Note: note, Model: answer.Model, Usage: answer.Usage}
	j.place.Record(usagelog.Event{Kind: usagelog.Judged, N: max(answer.Usage.Tokens, 0), Cost: answer.Usage.Cost})
	if err := j.settle(entry, answer.Usage); err != nil {
		o.Remark("The spending was not recorded: " + err.Error())
	}
	if err != nil {
		j.failures, j.failure = j.failures+1, err
	} else {
		j.failures = 0
		o.Points, o.Dropped, err = q.read(answer.Text)
	}
	o.Judged = err == nil
	if !o.Judged {
		o.Why, o.Points = oneLine(err.Error(), 500), []Point{}
	}
	return o
}

// Remark adds a sentence to the Note.
func (o *Opinion) Remark(s string) { o.Note = strings.TrimSpace(o.Note + " " + s) }
