package judge

import (
	"context"
	_ "embed" // the examples
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
)

// Examples is belay's own set of records, in the form that ParseRecords reads.
//
//go:embed examples.jsonl
var Examples string

// A Record is a question with the outcome that it had, or should have.
type Record struct {
	Name string `json:"name"`
	// Label says where Expect comes from.
	Label  string `json:"label,omitempty"`
	Expect string `json:"expect"` // clear or flagged
	Question
}

func outcome(flagged bool) string {
	if flagged {
		return "flagged"
	}
	return "clear"
}

func (j *Judge) record(key string, q Question, o Opinion) error {
	if !j.cfg.Judge.Record {
		return nil
	}
	name := fmt.Sprintf("%s-%s-%s", q.Purpose, time.Now().Format("060102-1504"), key[:6])
	return j.save(recordings, key, Record{name, "recorded", outcome(len(o.Points) > 0), q})
}

// Recorded returns the judgements that were recorded here, oldest first.
func (j *Judge) Recorded() (records []Record, err error) {
	var all string
	err = j.db.QueryRow(`SELECT coalesce(group_concat(CAST(value AS TEXT), char(10) ORDER BY at), '')
		FROM judge_kept WHERE shelf = ?`, recordings).Scan(&all)
	if err != nil {
		return nil, err
	}
	return ParseRecords("the recordings", all)
}

// ParseRecords reads one record a line. name is what errors call the text.
func ParseRecords(name, content string) (records []Record, err error) {
	for i, line := range lines(content) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		r := Record{Name: fmt.Sprintf("line %d", i+1)}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			return nil, fmt.Errorf("%s:%d: each line must be one JSON record: %w", name, i+1, err)
		}
		if r.Purpose.kinds() == nil || len(r.Parts) == 0 || r.Expect != "clear" && r.Expect != "flagged" {
			return nil, fmt.Errorf("%s:%d: a record needs a purpose (plan, diff, file, check or score), parts, and expect "+
				"(clear or flagged)", name, i+1)
		}
		records = append(records, r)
	}
	return records, nil
}

// A Replayed record has the outcome that most of its samples gave.
type Replayed struct {
	Name   string `json:"name"`
	Expect string `json:"expect"`
	// Got is empty if no outcome had a majority of the samples asked for; Why then says why.
	Got     string     `json:"got,omitempty"`
	Why     string     `json:"why,omitempty"`
	Flipped bool       `json:"flipped"`
	Usage   host.Usage `json:"usage"`
}

// Replay asks a recorded question again, without the cache.
func (j *Judge) Replay(ctx context.Context, r Record, samples int) Replayed {
	r.prepare()
	out := Replayed{Name: r.Name, Expect: r.Expect, Why: "the samples are evenly split"}
	votes := map[string]int{}
	for range samples {
		o := j.call(ctx, &r.Question)
		out.Usage.Tokens += o.Usage.Tokens
		out.Usage.Cost += o.Usage.Cost
		got := outcome(len(o.Points) > 0)
		if !o.Judged {
			out.Why = o.Why
		} else if votes[got]++; votes[got]*2 > samples {
			out.Got, out.Why, out.Flipped = got, "", got != r.Expect
			break
		}
	}
	return out
}
