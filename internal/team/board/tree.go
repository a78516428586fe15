package board

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/db"
)

// A Task is one card of the board.
type Task struct {
	ID            string    `json:"id"`
	Project       string    `json:"project_id"`
	Parent        *string   `json:"parent_task_id"`
	Title         string    `json:"title"`
	Detail        string    `json:"detail"`
	Status        string    `json:"status"`
	BlockedReason string    `json:"blocked_reason"`
	Source        string    `json:"source"`
	SpecRef       string    `json:"spec_ref"`
	SpecHTML      string    `json:"spec_html,omitempty"` // left out of lists; never rendered
	Slug          string    `json:"slug,omitempty"`
	Priority      string    `json:"priority,omitempty"`
	Cases         int       `json:"cases,omitempty"`
	Proven        int       `json:"proven,omitempty"`
	UpdatedBy     string    `json:"updated_by"`
	Created       time.Time `json:"created_at"`
	Updated       time.Time `json:"updated_at"`
	Standing      time.Time `json:"standing_at,omitzero"` // when the state that a client last published held
}

// read returns the tasks that where selects. html is the SQL expression for their SpecHTML.
func read(ctx context.Context, q db.Querier, html, where, arg string) ([]Task, error) {
	tasks := []Task{}
	err := store.EachContext(ctx, q, func(rows *sql.Rows) error {
		var t Task
		var parent, body string
		if err := rows.Scan(&parent, &body, &t.SpecHTML); err != nil {
			return err
		}
		err := json.Unmarshal([]byte(body), &t)
		if parent != "" {
			t.Parent = &parent
		}
		tasks = append(tasks, t)
		return err
	}, `SELECT parent, body, `+html+` FROM board_tasks WHERE `+where, arg)
	return tasks, err
}

func (b *Board) list(ctx context.Context, space string) ([]Task, error) {
	return read(ctx, b.db, `''`, `space = $1 ORDER BY place`, space)
}

func readTask(ctx context.Context, q db.Querier, id string) (Task, error) {
	if id == "" || !storable(id) {
		return Task{}, api.Invalid("give the task's id, from GET tasks")
	}
	tasks, err := read(ctx, q, `spec_html`, `id = $1`, id)
	if err != nil {
		return Task{}, err
	}
	if len(tasks) == 0 {
		return Task{}, missing("task")
	}
	return tasks[0], nil
}

// A tree is the tasks of one project while its lock is held, so that what is
// checked here is still true at the commit.
type tree struct {
	ctx           context.Context
	tx            *sql.Tx
	space, author string
	parents       map[string]string // of every task; "" at the top
	refs          map[string]string // ref -> id
}

// change runs do on a project's tree, all or nothing.
func (b *Board) change(c *api.Call, space account.Space, do func(*tree) error) error {
	return b.db.Tx(c.Context(), func(tx *sql.Tx) error {
		t := &tree{c.Context(), tx, space.ID, c.Account.Name, map[string]string{}, map[string]string{}}
		if _, err := account.Next(t.ctx, tx, space.ID); err != nil {
			return err
		}
		err := store.EachContext(t.ctx, tx, func(rows *sql.Rows) error {
			var id, parent, ref string
			err := rows.Scan(&id, &parent, &ref)
			t.parents[id], t.refs[ref] = parent, id
			return err
		}, `SELECT id, parent, ref FROM board_tasks WHERE space = $1`, space.ID)
		if err != nil {
			return err
		}
		return do(t)
	})
}

// find returns the task with a ref, or else a new one that is not saved yet.
func (t *tree) find(ref, source string) (Task, error) {
	if id, ok := t.refs[ref]; ok && ref != "" {
		return readTask(t.ctx, t.tx, id)
	}
	if len(t.parents) >= maxTasks {
		return Task{}, api.Error(http.StatusRequestEntityTooLarge, "too_many_tasks",
			fmt.Sprintf("a project holds at most %d tasks", maxTasks))
	}
	task := Task{ID: db.NewID(), Project: t.space, Status: "todo", Source: source}
	t.parents[task.ID], t.refs[ref] = "", task.ID
	return task, nil
}

// save stores a task with its parent in the tree. Only a new task takes the ref.
func (t *tree) save(task *Task, ref string) error {
	task.Updated, task.UpdatedBy = time.Now().UTC().Truncate(time.Millisecond), t.author
	if task.Created.IsZero() {
		task.Created = task.Updated
	}
	parent := t.parents[task.ID]
	task.Parent = nil
	if parent != "" {
		task.Parent = &parent
	}
	rest := *task
	rest.Parent, rest.SpecHTML = nil, ""
	body, err := json.Marshal(rest)
	if err != nil {
		return err
	}
	_, err = t.tx.ExecContext(t.ctx, `INSERT INTO board_tasks
		VALUES ($1, $2, (SELECT coalesce(max(place), 0) + 1 FROM board_tasks WHERE space = $2), $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET parent = excluded.parent, body = excluded.body, spec_html = excluded.spec_html`,
		task.ID, t.space, ref, parent, string(body), task.SpecHTML)
	return err
}

// move puts a task, and all below it, under parent, or at the top for "".
func (t *tree) move(id, parent string) error {
	if _, ok := t.parents[parent]; !ok && parent != "" {
		return api.Error(http.StatusBadRequest, "parent_not_found", "the parent must be a task of the same project")
	}
	depth := 0
	for above := parent; above != ""; above = t.parents[above] {
		depth++
		if above == id {
			return api.Error(http.StatusBadRequest, "parent_cycle", "a task cannot go under itself or one of its subtasks")
		}
	}
	if depth > 0 && depth+t.height(id) > maxDepth {
		return api.Error(http.StatusBadRequest, "parent_too_deep",
			fmt.Sprintf("tasks nest at most %d deep: choose a higher parent", maxDepth))
	}
	t.parents[id] = parent
	return nil
}

// height counts the levels of a task and those below it.
func (t *tree) height(id string) (levels int) {
	level := map[string]bool{id: true}
	for ; len(level) > 0; levels++ {
		below := map[string]bool{}
		for child, parent := range t.parents {
			if level[parent] {
				below[child] = true
			}
		}
		level = below
	}
	return levels
}
