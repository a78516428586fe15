package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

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
			if p.Kind != kindServer {
				continue
			}
			entry, _ := json.Marshal(p.server) // plain data
			file := home.Path("servers", project.Key(p.File+"\x00"+string(entry))+".json")
			start := p.server.isThisBelay()
			if !start && agree != nil && !asked[file] {
				var err error
				if start, err = agree(p.Name, i18n.F("%s (from %s)", p.server.String(), p.File)); err != nil {
					return err
				}
				asked[file] = true
			}
			var size serverSize
			if start {
				var err error
				if size, err = askServer(ctx, p.server.resolve(cost.Host, p.File, dir)); err != nil {
					p.Note = i18n.F("not measured: %s", text.Cut(text.Line(secret.MaskValues(err.Error(), os.Environ())), 160))
					continue
				}
				data, _ := json.Marshal(size) // plain data
				if err := writeState(file, data); err != nil && agree != nil {
					return err
				}
			} else if data, _ := os.ReadFile(file); json.Unmarshal(data, &size) != nil {
				continue
			}
			p.Bytes = size.Instructions + size.Names + size.Tools*len("mcp__"+p.Name+"__\n")
			p.OnDemand, p.Unknown = size.Schemas, false
			p.Note = i18n.F("%s, measured %s", i18n.Count(size.Tools, "%d tool"), size.At.Format(time.DateOnly))
			cost.Bytes, cost.Unknown = cost.Bytes+p.Bytes, cost.Unknown-1
		}
		cost.Tokens = (cost.Bytes + 3) / 4
	}
	return ctx.Err()
}

// isThisBelay is false for an entry with a folder or variables, which could make belay run something else.
func (e serverEntry) isThisBelay() bool {
	exe, err := os.Executable()
	found, lookErr := exec.LookPath(e.Command)
	return errors.Join(err, lookErr) == nil && filepath.IsAbs(found) && sameFile(found, exe) &&
		slices.Equal(e.Args, []string{"mcp"}) && len(e.Env) == 0 && e.Cwd == "" && e.URL == ""
}

// String shows what measuring would do, without the values of variables and headers.
func (e serverEntry) String() string {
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

// resolve fills in what the host would: the folder, and for Claude Code ${NAME} and ${NAME:-DEFAULT}.
func (e serverEntry) resolve(hostName, file, dir string) serverEntry {
	variable := regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`)
	expand := func(s string) string {
		if hostName != "claude" {
			return s
		}
		return variable.ReplaceAllStringFunc(s, func(match string) string {
			parts := variable.FindStringSubmatch(match)
			if parts[1] == "CLAUDE_PLUGIN_ROOT" {
				return filepath.Dir(file)
			}
			return cmp.Or(os.Getenv(parts[1]), parts[2])
		})
	}
	out := serverEntry{Command: expand(e.Command), URL: expand(e.URL), Type: e.Type, Cwd: e.Cwd,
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
