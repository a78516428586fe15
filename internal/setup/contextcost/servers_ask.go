package contextcost

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
)

// Limits on one server.
const (
	serverWait = 30 * time.Second
	maxReply   = 16 << 20
	maxPages   = 100
)

// A channel carries one JSON-RPC message to a server, and returns the result of
// the request with this id. A notification has the id 0, and no result.
type channel func(message []byte, id int) (json.RawMessage, error)

// askServer greets an MCP server and lists its tools. It calls none.
func askServer(ctx context.Context, e survey.ServerEntry) (size serverSize, err error) {
	ctx, cancel := context.WithTimeout(ctx, serverWait)
	defer cancel()
	switch {
	case e.Type == "sse" || e.Type == "ws":
		return size, i18n.Errorf("belay speaks stdio and HTTP, not %s", e.Type)
	case e.URL != "":
		size, err = listTools(overHTTP(ctx, e))
	case e.Command == "":
		return size, i18n.Errorf("it has no command and no url")
	default:
		size, err = overStdio(ctx, e)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = i18n.Errorf("no answer in %s", serverWait)
	}
	return size, err
}

func listTools(send channel) (size serverSize, err error) {
	id := 0
	call := func(method string, params map[string]any, into any) error {
		id++
		request := map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params}
		message, _ := json.Marshal(request) // maps of strings and numbers always encode
		result, err := send(message, id)
		if err != nil {
			return err
		}
		return json.Unmarshal(result, into)
	}
	var hello struct {
		Instructions string
		Capabilities struct{ Tools *struct{} }
	}
	if err := call("initialize", map[string]any{
		"protocolVersion": "2025-03-26", "capabilities": struct{}{},
		"clientInfo": map[string]string{"name": "belay", "version": "1"},
	}, &hello); err != nil {
		return size, err
	}
	size.Instructions, size.At = len(hello.Instructions), time.Now()
	if _, err := send([]byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`), 0); err != nil ||
		hello.Capabilities.Tools == nil {
		return size, err
	}
	params := map[string]any{}
	for range maxPages {
		var page struct {
			Tools []struct {
				Name, Description string
				InputSchema       json.RawMessage
			}
			NextCursor string
		}
		if err := call("tools/list", params, &page); err != nil {
			return size, err
		}
		for _, tool := range page.Tools {
			schema, _ := json.Marshal(tool.InputSchema) // it parsed; this only takes the spaces out
			size.Tools++
			size.Names += len(tool.Name)
			size.Schemas += len(tool.Description) + len(schema)
		}
		params["cursor"] = page.NextCursor
		if page.NextCursor == "" {
			return size, nil
		}
	}
	return size, i18n.Errorf("its list of tools does not end")
}

// answerIn reports whether data is the response to a request. Logs and the server's own requests are not.
func answerIn(data []byte, id int) (result json.RawMessage, ok bool, err error) {
	var m struct {
		ID     int
		Method string
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	if parsed := json.Unmarshal(data, &m) == nil; !parsed || m.ID != id || m.Method != "" {
		return nil, false, nil
	}
	if m.Error != nil {
		err = i18n.Errorf("it answered: %s", m.Error.Message)
	}
	return m.Result, true, err
}

func scanLines(r io.Reader) *bufio.Scanner {
	rows := bufio.NewScanner(io.LimitReader(r, maxReply))
	rows.Buffer(nil, maxReply)
	return rows
}

// awaitAnswer reads messages, one a line, bare or as the data of server-sent events.
func awaitAnswer(rows *bufio.Scanner, id int) (json.RawMessage, error) {
	for rows.Scan() {
		if result, ok, err := answerIn(bytes.TrimPrefix(rows.Bytes(), []byte("data:")), id); ok {
			return result, err
		}
	}
	return nil, cmp.Or(rows.Err(), i18n.Errorf("it ended without an answer"))
}

func overStdio(ctx context.Context, e survey.ServerEntry) (serverSize, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return serverSize{}, err
	}
	defer stdin.Close()
	env := os.Environ()
	for name, value := range e.Env {
		env = append(env, name+"="+value)
	}
	replies, stdout := io.Pipe()
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		exit, err := proc.Run(ctx,
			proc.Cmd{Argv: append([]string{e.Command}, e.Args...), Dir: e.Cwd, Env: env, Stdin: stdin, Stdout: stdout})
		stdout.CloseWithError(cmp.Or(err, i18n.Errorf("it ended with status %d", exit.Code)))
	}()
	defer func() {
		_, _ = requests.Close(), replies.Close() // the size is known by now, or the error
		cancel()
		<-ended
	}()
	rows := scanLines(replies)
	return listTools(func(message []byte, id int) (json.RawMessage, error) {
		if len(message) > 4096 { // more could fill the pipe, and block past the time limit
			return nil, i18n.Errorf("its cursor is too long")
		}
		if _, err := requests.Write(append(message, '\n')); err != nil || id == 0 {
			return nil, err
		}
		return awaitAnswer(rows, id)
	})
}

// overHTTP follows no redirect, since the user agreed to one address.
func overHTTP(ctx context.Context, e survey.ServerEntry) channel {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	session := ""
	return func(message []byte, id int) (json.RawMessage, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(message))
		if err != nil {
			return nil, i18n.Errorf("its url is not valid")
		}
		for name, value := range e.Headers {
			req.Header.Set(name, value)
		}
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Accept", "application/json, text/event-stream")
		if session != "" {
			req.Header.Set("Mcp-Session-Id", session)
		}
		resp, err := client.Do(req)
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			return nil, withURL.Err // the address may hold a key
		} else if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		session = cmp.Or(resp.Header.Get("Mcp-Session-Id"), session)
		if resp.StatusCode/100 != 2 {
			return nil, i18n.Errorf("it answered %s", resp.Status)
		} else if id == 0 {
			return nil, nil
		}
		if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
			return awaitAnswer(scanLines(resp.Body), id)
		}
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
		if result, ok, err := answerIn(body, id); ok {
			return result, err
		}
		return nil, cmp.Or(err, i18n.Errorf("its answer is not MCP"))
	}
}
