package contextcost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
)

// A serverSize is what an MCP server told of itself.
type serverSize struct {
	Instructions, Tools int
	Names, Schemas      int // bytes of all tools
	At                  time.Time
}

// SizeServers gives the MCP servers in costs their sizes. belay's own is always
// asked. Another is started, or contacted, only if agree says yes to the command
// or address shown; otherwise it has the size last measured for the same entry,
// if any. agree may be nil, and otherwise takes a person. A server's failure goes into its note.
func SizeServers(
	ctx context.Context, home store.Home, who approval.Person, costs []Cost, dir string,
	agree func(name, how string) (bool, error),
) error {
	if agree != nil {
		if err := who.Present(); err != nil {
			return err
		}
	}
	asked := map[string]bool{}
	for c := range costs {
		cost := &costs[c]
		for i := range cost.Parts {
			p := &cost.Parts[i]
			if p.Kind != survey.MCP {
				continue
			}
			entry, _ := json.Marshal(p.Server.ServerEntry) // plain data
			file := home.Path("servers", project.Key(p.File+"\x00"+string(entry))+".json")
			start := isThisBelay(p.Server)
			if !start && agree != nil && !asked[file] {
				var err error
				if start, err = agree(p.Name, i18n.F("%s (from %s)", describeContact(p.Server), p.File)); err != nil {
					return err
				}
				asked[file] = true
			}
			var size serverSize
			if start {
				var err error
				if size, err = askServer(ctx, resolveServer(p.Server, dir)); err != nil {
					p.Note = i18n.F("not measured: %s", text.Cut(text.Line(secret.MaskValues(err.Error(), os.Environ())), 160))
					continue
				}
				data, _ := json.Marshal(size) // plain data
				if err := disk.WritePrivate(file, data); err != nil && agree != nil {
					return err
				}
			} else if data, _ := os.ReadFile(file); json.Unmarshal(data, &size) != nil {
				continue
			}
			p.Bytes = size.Instructions + size.Names + size.Tools*len(p.Server.ToolPrefix()+"\n")
			p.OnDemand, p.Unknown = size.Schemas, false
			p.Note = i18n.F("%s, measured %s", i18n.Count(size.Tools, "%d tool"), size.At.Format(time.DateOnly))
			cost.Bytes, cost.Unknown = cost.Bytes+p.Bytes, cost.Unknown-1
		}
		cost.Tokens = tokensOf(cost.Bytes)
	}
	return ctx.Err()
}

// isThisBelay is false for an entry with a folder or variables, which could make belay run something else.
func isThisBelay(e survey.Server) bool {
	exe, err := os.Executable()
	found, lookErr := exec.LookPath(e.Command)
	sameProgram := errors.Join(err, lookErr) == nil && filepath.IsAbs(found) && disk.Same(found, exe)
	nothingAdded := len(e.Env) == 0 && e.Cwd == "" && e.URL == ""
	return sameProgram && nothingAdded && slices.Equal(e.Args, []string{"mcp"})
}

// describeContact shows what measuring a server would do, without the values of variables and headers.
func describeContact(e survey.Server) string {
	words := []string{i18n.Among("contact", "server|contact"), e.URL}
	names := slices.Concat(slices.Sorted(maps.Keys(e.Env)), slices.Sorted(maps.Keys(e.Headers)),
		strings.Fields(e.TokenVariable))
	if e.URL == "" {
		words = []string{i18n.Among("run", "server|run"), text.ShellQuote(e.Command)}
		for _, arg := range e.Args {
			words = append(words, text.ShellQuote(arg))
		}
	}
	if len(names) > 0 {
		words = append(words, i18n.F("with %s", strings.Join(names, ", ")))
	}
	return text.Line(secret.Mask(strings.Join(words, " ")))
}

// resolveServer fills in what the host would: the folder and the variables.
func resolveServer(e survey.Server, dir string) survey.ServerEntry {
	expand := e.Expand
	if expand == nil {
		expand = func(value string) string { return value }
	}
	out := survey.ServerEntry{Command: expand(e.Command), URL: expand(e.URL), Type: e.Type, Cwd: e.Cwd,
		Env: map[string]string{}, Headers: map[string]string{}}
	if !filepath.IsAbs(out.Cwd) {
		out.Cwd = filepath.Join(dir, out.Cwd)
	}
	for _, arg := range e.Args {
		out.Args = append(out.Args, expand(arg))
	}
	for name, value := range e.Env {
		out.Env[name] = expand(value)
	}
	for name, value := range e.Headers {
		out.Headers[name] = expand(value)
	}
	if e.TokenVariable != "" {
		out.Headers["Authorization"] = fmt.Sprint("Bearer ", os.Getenv(e.TokenVariable))
	}
	return out
}
