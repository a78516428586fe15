package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/rights"
)

type object = map[string]any

// Run implements host.Runner, through the app server: `codex exec` refuses
// every approval by itself.
func (h Host) Run(ctx context.Context, job host.Job) (host.Outcome, error) {
	job, err := job.Resolved()
	if err != nil {
		return host.Outcome{}, err
	}
	r := &run{rights: rights.Rights{Dir: job.Dir, Allow: job.Allow}, totals: map[string]int64{}, open: map[string]item{}}
	return host.Converse(ctx, job, append([]string{h.Name(), "app-server"}, hookOptions(job)...), r.talk)
}

// A run is the state of one Job.
type run struct {
	*host.Conversation
	rights rights.Rights

	calls         int
	working, done bool             // the Job's turn has started, has ended
	totals        map[string]int64 // the latest count of tokens, by thread
	open          map[string]item  // tool calls in progress
	resets        time.Time        // when the rate limits that are used up end
}

// A line is a response, a notification or a request from the client.
type line struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *failure
}

type item struct {
	ID, Type, Text, Command, Server, Tool, Query string

	Arguments json.RawMessage
	Changes   []struct {
		Path string
		Kind struct {
			To string `json:"move_path"`
		}
	}
}

type failure struct {
	Message, AdditionalDetails string
	CodexErrorInfo             json.RawMessage
}

func (r *run) talk(c *host.Conversation) bool {
	r.Conversation = c
	if !r.call("initialize", object{"clientInfo": object{"name": "belay", "version": "1"}}, nil) {
		return false
	}
	c.Send(object{"method": "initialized"})
	method, params, ok := r.thread()
	var started struct {
		Model  string
		Thread struct{ ID string }
	}
	if !ok || !r.call(method, params, &started) {
		return false
	}
	c.Outcome.Session, c.Outcome.Model = started.Thread.ID, started.Model
	turn := object{"threadId": started.Thread.ID, "input": []object{{"type": "text", "text": c.Job.Prompt}}}
	if len(c.Job.Schema) > 0 {
		turn["outputSchema"] = c.Job.Schema
	}
	for ok = r.call("turn/start", turn, nil); ok && !r.done; {
		_, ok = r.next()
	}
	return r.done
}

// call sends a request, and follows the client until it responds.
func (r *run) call(method string, params object, result any) bool {
	r.calls++
	r.Send(object{"id": r.calls, "method": method, "params": params})
	for {
		l, ok := r.next()
		switch {
		case !ok:
			return false
		case l.Method != "" || l.ID == nil:
		case l.Error != nil:
			r.fail(*l.Error)
			return false
		case result == nil:
			return true
		default:
			err := json.Unmarshal(l.Result, result)
			if err != nil {
				r.fail(failure{Message: "cannot read Codex's answer to " + method + ": " + err.Error()})
			}
			return err == nil
		}
	}
}

func (r *run) next() (l line, ok bool) {
	data, ok := r.Next()
	_ = json.Unmarshal(data, &l) // other output means nothing
	if l.Method != "" && l.ID != nil {
		r.Send(r.answer(l))
	} else if l.Method != "" {
		r.follow(l)
	}
	return l, ok
}

// follow notes what the agent and its subagents do and spend.
func (r *run) follow(l line) {
	type window struct{ UsedPercent, ResetsAt int64 }
	type count struct{ InputTokens, OutputTokens int64 } // cache reads are part of the input
	var p struct {
		ThreadID   string
		Item       item
		TokenUsage struct{ Total, Last count }
		RateLimits struct{ Primary, Secondary window }
		Turn       struct {
			Status string
			Error  failure
		}
	}
	_ = json.Unmarshal(l.Params, &p) // a member of another shape is skipped
	o := &r.Outcome
	main := p.ThreadID == o.Session
	switch l.Method {
	case "turn/started":
		r.working = true
	case "thread/tokenUsage/updated":
		// A total includes earlier Jobs, and what a subagent took over from its parent.
		all, last := p.TokenUsage.Total, p.TokenUsage.Last
		total := all.InputTokens + all.OutputTokens
		before, known := r.totals[p.ThreadID]
		if !known {
			before = total - last.InputTokens - last.OutputTokens
		}
		r.totals[p.ThreadID] = total
		if r.working && total > before {
			o.Usage.Tokens += total - before
			if main {
				o.Usage.Context = last.InputTokens
			}
			r.Tell(host.Step{})
		}
	case "account/rateLimits/updated":
		for _, w := range []window{p.RateLimits.Primary, p.RateLimits.Secondary} {
			if at := time.Unix(w.ResetsAt, 0); w.UsedPercent >= 100 && w.ResetsAt > 0 && at.After(r.resets) {
				r.resets = at
			}
		}
	case "item/started":
		if call := p.Item.describe(); call != "" {
			r.open[p.Item.ID] = p.Item
			r.Tell(host.Step{Tool: call})
		}
	case "item/completed":
		delete(r.open, p.Item.ID)
		if main && p.Item.Type == "agentMessage" {
			o.Text = p.Item.Text
			r.Tell(host.Step{Said: o.Text})
		}
	case "turn/completed":
		if !main {
			return
		}
		r.done = true
		if p.Turn.Status != "completed" {
			p.Turn.Error.Message = cmp.Or(p.Turn.Error.Message, "the turn was "+p.Turn.Status)
			r.fail(p.Turn.Error)
		} else if len(r.Job.Schema) > 0 && json.Valid([]byte(o.Text)) {
			o.Answer = json.RawMessage(o.Text)
		}
	}
}

func (r *run) fail(f failure) {
	var kinds map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(f.CodexErrorInfo, &kinds) // the other kinds are strings
	o := &r.Outcome
	o.Trouble, o.Detail = host.Erred, f.Message+" "+f.AdditionalDetails
	for _, kind := range kinds {
		o.Trouble = host.TroubleOf(kind.HTTPStatusCode)
	}
	switch kind := host.String(f.CodexErrorInfo); {
	case kind == "unauthorized", strings.HasPrefix(f.Message, "Missing environment variable"):
		o.Trouble = host.NoLogin
	case kind == "usageLimitExceeded", kind == "rateLimitExceeded":
		o.Trouble = host.RateLimited
	}
	if o.Trouble == host.RateLimited {
		o.RetryAt = r.resets
	}
}

// describe names a tool call as Claude Code would, and gives "" for other items.
func (i item) describe() string {
	switch i.Type {
	case "commandExecution":
		return "Bash: " + rights.Unwrap(i.Command)
	case "fileChange":
		return "Edit: " + strings.Join(i.paths(), ", ")
	case "mcpToolCall":
		return i.toolName() + ": " + string(i.Arguments)
	case "webSearch":
		return "WebSearch: " + i.Query
	case "collabAgentToolCall":
		return "Agent: " + i.Tool
	}
	return ""
}

func (i item) toolName() string { return "mcp__" + i.Server + "__" + i.Tool }

func (i item) paths() (paths []string) {
	for _, change := range i.Changes {
		if paths = append(paths, change.Path); change.Kind.To != "" {
			paths = append(paths, change.Kind.To)
		}
	}
	return paths
}
