package judge

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/project"
)

const schema = `
CREATE TABLE judge_kept (
	shelf TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (shelf, key));
CREATE TABLE judge_spending (
	id INTEGER PRIMARY KEY, day TEXT NOT NULL, purpose TEXT NOT NULL, tokens INTEGER NOT NULL, cost REAL NOT NULL);
CREATE INDEX judge_spending_day ON judge_spending (day)`

// The shelves of judge_kept. Each holds its newest maxKept rows.
const (
	answers     = "answers"
	suggestions = "suggestions"
	rounds      = "rounds"
	recordings  = "recordings"

	maxKept = 500
)

// spendingDays is how long a call's record is kept. Only today's calls count against the cap.
const spendingDays = 30

func (j *Judge) load(shelf, key string, value any) (found bool, err error) {
	var data []byte
	err = j.db.QueryRow(`SELECT value FROM judge_kept WHERE shelf = ? AND key = ?`, shelf, key).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}

func (j *Judge) save(shelf, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return j.db.Tx(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO judge_kept VALUES (?, ?, ?, ?)`, shelf, key, data,
			time.Now().UnixNano()); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM judge_kept
			WHERE rowid IN (SELECT rowid FROM judge_kept WHERE shelf = ? ORDER BY at DESC LIMIT -1 OFFSET ?)`,
			shelf, maxKept)
		return err
	})
}

// Suggestions returns what the judge said of the plan with this hash, if it was asked.
func Suggestions(p *project.Project, plan string) ([]Point, error) {
	if err := p.DB.Migrate("judge", schema); err != nil {
		return nil, err
	}
	var o Opinion
	_, err := (&Judge{db: p.DB}).load(suggestions, plan, &o)
	return o.Points, err
}

// Spending is what the judge has used today, in all projects.
type Spending struct {
	Calls  int     `json:"calls"`
	Tokens int64   `json:"tokens"`
	Cost   float64 `json:"cost_usd,omitempty"`
	Cap    int64   `json:"cap"`
}

// Today returns the day's spending.
func (j *Judge) Today() (Spending, error) {
	s := Spending{Cap: j.cfg.Judge.DailyTokens}
	err := j.db.QueryRow(`SELECT count(*), coalesce(sum(tokens), 0), total(cost) FROM judge_spending WHERE day = ?`,
		time.Now().Format(time.DateOnly)).Scan(&s.Calls, &s.Tokens, &s.Cost)
	return s, err
}

// reserve records a call before it is made, so that calls at the same time share the cap.
func (j *Judge) reserve(purpose Purpose, tokens int64, now time.Time) (entry int64, err error) {
	day, limit := now.Format(time.DateOnly), j.cfg.Judge.DailyTokens
	err = j.db.Tx(func(tx *sql.Tx) error {
		var spent int64
		if err := tx.QueryRow(`SELECT coalesce(sum(tokens), 0) FROM judge_spending WHERE day = ?`,
			day).Scan(&spent); err != nil {
			return err
		}
		if spent+tokens > limit {
			return fmt.Errorf("this would pass the daily cap of %d tokens, of which %d are spent; a person raises it with: "+
				"belay config --user judge.daily_tokens N", limit, spent)
		}
		if _, err := tx.Exec(`DELETE FROM judge_spending WHERE day < ?`,
			now.AddDate(0, 0, -spendingDays).Format(time.DateOnly)); err != nil {
			return err
		}
		return tx.QueryRow(`INSERT INTO judge_spending VALUES (NULL, ?, ?, ?, 0) RETURNING id`, day, string(purpose),
			tokens).Scan(&entry)
	})
	return entry, err
}

func (j *Judge) settle(entry int64, used host.Usage) error {
	_, err := j.db.Exec(`UPDATE judge_spending SET tokens = ?, cost = ? WHERE id = ?`, max(used.Tokens, 0),
		used.Cost, entry)
	return err
}
