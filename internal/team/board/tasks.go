package board

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
)

func statuses() []string { return []string{"todo", "doing", "blocked", "done", "dropped"} }

// Task returns a task in full with its project, or account.ErrNotFound if a cannot read it.
func (b *Board) Task(ctx context.Context, a account.Account, id string) (Task, account.Space, error) {
	task, err := readTask(ctx, b.db, id)
	if err != nil {
		return Task{}, account.Space{}, err
	}
	space, err := b.readable(ctx, a, task.Project)
	if errors.Is(err, account.ErrNotFound) {
		return Task{}, space, missing("task")
	}
	return task, space, err
}

func (b *Board) getTasks(c *api.Call) (any, error) {
	if id := c.Query("id"); id != "" {
		task, _, err := b.Task(c.Context(), c.Account, id)
		return object{"task": task}, err
	}
	space, err := b.readable(c.Context(), c.Account, c.Query("project_id"))
	if err != nil {
		return nil, err
	}
	tasks, err := b.list(c.Context(), space.ID)
	if status := c.Query("status"); slices.Contains(statuses(), status) {
		tasks = slices.DeleteFunc(tasks, func(t Task) bool { return t.Status != status })
	} else if status != "" {
		return nil, api.Invalid("status must be one of %s", strings.Join(statuses(), ", "))
	}
	return object{"tasks": tasks}, err
}

// An edit is the body of POST and PATCH tasks. What it leaves out stays as it is.
type edit struct {
	ID            string   `json:"id"`
	Project       string   `json:"project_id"`
	Source        string   `json:"source"`
	Title         *string  `json:"title"`
	Detail        *string  `json:"detail"`
	Status        *string  `json:"status"`
	BlockedReason *string  `json:"blocked_reason"`
	Parent        nullable `json:"parent_task_id"`
}

// A nullable tells a JSON null, which clears the value, from a key that is left out.
type nullable struct {
	given bool
	value string
}

func (n *nullable) UnmarshalJSON(data []byte) error {
	n.given = true
	return json.Unmarshal(data, &n.value)
}

func (e *edit) decode(c *api.Call) error {
	if err := c.Decode(e); err != nil {
		return err
	}
	if e.Status != nil && !slices.Contains(statuses(), *e.Status) {
		return api.Invalid("status must be one of %s", strings.Join(statuses(), ", "))
	}
	return clean(field{"title", e.Title, maxLabel}, field{"source", &e.Source, maxLabel},
		field{"detail", e.Detail, maxDetail}, field{"blocked_reason", e.BlockedReason, maxDetail})
}

func (e *edit) apply(t *tree, task *Task) error {
	task.Title = strings.TrimSpace(*cmp.Or(e.Title, &task.Title))
	task.Detail = *cmp.Or(e.Detail, &task.Detail)
	task.Status = *cmp.Or(e.Status, &task.Status)
	task.BlockedReason = *cmp.Or(e.BlockedReason, &task.BlockedReason)
	if task.Status != "blocked" {
		task.BlockedReason = ""
	}
	if task.Title == "" {
		return api.Invalid("give the task a title")
	}
	if e.Parent.given {
		if err := t.move(task.ID, e.Parent.value); err != nil {
			return err
		}
	}
	return t.save(task, "")
}

func (b *Board) addTask(c *api.Call) (any, error) {
	var e edit
	if err := e.decode(c); err != nil {
		return nil, err
	}
	space, err := b.writable(c, e.Project)
	if err != nil {
		return nil, err
	}
	var task Task
	err = b.change(c, space, func(t *tree) (err error) {
		if task, err = t.find("", cmp.Or(e.Source, "manual")); err != nil {
			return err
		}
		return e.apply(t, &task)
	})
	return object{"task": task}, err
}

func (b *Board) patchTask(c *api.Call) (any, error) {
	var e edit
	if err := e.decode(c); err != nil {
		return nil, err
	}
	task, space, err := b.Task(c.Context(), c.Account, e.ID)
	if err != nil {
		return nil, err
	}
	if err := space.Writable(); err != nil {
		return nil, err
	}
	if e.Project != "" && e.Project != space.ID {
		return nil, api.Invalid("a task stays in its project: leave project_id out")
	}
	err = b.change(c, space, func(t *tree) (err error) {
		if task, err = readTask(t.ctx, t.tx, e.ID); err != nil { // it may have changed before the lock
			return err
		}
		return e.apply(t, &task)
	})
	task.SpecHTML = ""
	return object{"task": task}, err
}
