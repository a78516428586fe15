package agent

// Turn is one answer of the model.
type Turn struct {
	text, shell, path, tool       string
	input                         any
	status                        int
	headers                       []string
	sticky, hang, cut, structured bool
	usage                         *usage
	before                        func()
}

// Say ends the agent's turn with a message.
func Say(text string) Turn { return Turn{text: text} }

// Shell runs a command in the agent's shell.
func Shell(command string) Turn { return Turn{shell: command} }

// Write creates or replaces a file with the client's edit tool. Codex ends the
// file with a newline.
func Write(path, content string) Turn { return Turn{path: path, text: content} }

// Tool calls a tool by the name that the client gives the model. A string input
// is for Codex's free-form tools, such as apply_patch.
func Tool(name string, input any) Turn { return Turn{tool: name, input: input} }

// Error answers with an HTTP status, for the rest of the run, since a client
// may try again.
func Error(status int) Turn { return Turn{status: status, sticky: true} }

// Status answers one request with an HTTP status, and headers written as
// "Retry-After: 2". A client that belay starts does not try again by itself,
// with some exceptions that the client makes, such as after a 401.
func Status(code int, headers ...string) Turn { return Turn{status: code, headers: headers} }

// Answer gives structured output, as the client wants it when it has a schema.
func Answer(value any) Turn { return Turn{text: encode(value), input: value, structured: true} }

// Hang says nothing until the client goes away.
func Hang() Turn { return Turn{hang: true} }

// CutOff starts a message and closes the connection before its end.
func CutOff(text string) Turn { return Turn{text: text, cut: true} }

type usage struct{ input, output, cached int }

// Usage returns the turn with its token counts, which add up to its total:
// input does not include cached. With all zero, the model reports no usage at
// all. The default is 100, 10 and 0.
func (t Turn) Usage(input, output, cached int) Turn {
	t.usage = &usage{input, output, cached}
	return t
}

func (t Turn) spent() usage {
	if t.usage == nil {
		return usage{input: 100, output: 10}
	}
	return *t.usage
}

// Before returns the turn with a function that runs just before it is served,
// while the client waits. It runs on another goroutine than the test.
func (t Turn) Before(f func()) Turn {
	t.before = f
	return t
}
