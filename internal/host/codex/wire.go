package codex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/text"
)

// Decode implements host.Host.
func (Host) Decode(payload []byte) (host.Event, error) {
	e, err := host.DecodeCommon(payload)
	if err != nil {
		return e, err
	}
	t := &e.Tool
	t.ReadsOnly = readsOnly(t.Name)
	switch t.Name {
	case "Bash":
		t.Kind = host.Shell
	case "apply_patch":
		t.Kind = host.Edit
	case "view_image":
		t.Kind = host.Read
	case "read_mcp_resource":
		t.Kind = host.Fetch
		return e, nil
	case "spawn_agent", "collaborationspawn_agent":
		t.Kind, t.Background = host.Subagent, true
		return e, nil
	default:
		if !t.ReadsOnly {
			t.Paths = host.PathsIn(t.Input)
		}
		return e, nil
	}
	err = host.Members(t.Input, func(key string, value []byte) {
		switch {
		case key == "command" && t.Kind == host.Shell:
			t.Command = host.String(value)
		case key == "command" && t.Kind == host.Edit:
			t.Files = patchFiles(e, host.String(value))
		case key == "path" && t.Kind == host.Read:
			t.Files = []host.File{{Path: e.Abs(host.String(value))}}
		}
	})
	if err != nil {
		return host.Event{}, fmt.Errorf("the input of %s is %w", t.Name, err)
	}
	return e, nil
}

// Encode implements host.Host. A question becomes a denial, since Codex would run the tool.
func (Host) Encode(e host.Event, r host.Reply) []byte {
	r.Deny = cmp.Or(r.Deny, r.Ask)
	if !r.Replaces(e) {
		return host.EncodeCommon(e, r)
	}
	// The only way to change a result is to reject it, with the new one as the
	// reason. The model would take that for a call that did not run.
	const start = `{"decision":"block","reason":"belay: the call ran. ` +
		`Its output, with secrets masked and without an exit status:\n`
	const end = `","hookSpecificOutput":{"hookEventName":"PostToolUse"`
	if r.Output[0] == '"' {
		return host.EncodeAround(r, start, r.Output[1:len(r.Output)-1], end)
	}
	return host.EncodeAround(r, start, host.Escape(text.Cut(r.Output, maxReason)), end)
}

// maxReason bounds a structured result that is passed on as text. It is far
// more than Codex shows the model.
const maxReason = 4 << 20

// patchFiles lists what an apply_patch text does to each file.
func patchFiles(e host.Event, patch string) []host.File {
	var files []host.File
	var added, removed strings.Builder
	updating := false
	flush := func() {
		if len(files) > 0 {
			last := &files[len(files)-1]
			last.Added, last.Removed = added.String(), removed.String()
		}
		added.Reset()
		removed.Reset()
	}
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		header := line
		if !updating { // within an update, an indented line is context
			header = strings.TrimSpace(line)
		}
		verb, path, _ := strings.Cut(header, ": ")
		switch verb {
		case "*** Add File", "*** Update File", "*** Delete File", "*** Move to":
			flush()
			if verb == "*** Move to" && len(files) > 0 {
				files[len(files)-1].Deleted = true
			}
			file := host.File{Path: e.Abs(strings.TrimSpace(path)), Whole: verb == "*** Add File",
				Deleted: verb == "*** Delete File"}
			files, updating = append(files, file), !file.Whole && !file.Deleted
		default:
			if text, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(text + "\n")
			} else if text, ok := strings.CutPrefix(line, "-"); ok {
				removed.WriteString(text + "\n")
			}
		}
	}
	flush()
	return files
}
