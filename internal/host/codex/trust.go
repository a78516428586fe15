package codex

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/text"
)

// TrustFile implements host.Truster.
func (Host) TrustFile() (string, error) { return inHome("config.toml") }

// TrustHash implements host.Truster: SHA-256 of compact JSON with sorted keys.
func (Host) TrustHash(h host.Hook, command string) string {
	status := ""
	if h.Status != "" {
		status = `"statusMessage":` + text.Quote(h.Status) + ","
	}
	identity := fmt.Sprintf(`{"event_name":%s,"hooks":[{"async":false,"command":%s,%s"timeout":%d,"type":"command"}]}`,
		text.Quote(snake(h.Event)), text.Quote(command), status, h.Timeout)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

func snake(event string) string {
	var out []rune
	for i, r := range event {
		if i > 0 && unicode.IsUpper(r) {
			out = append(out, '_')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}

func trustKey(hookFile string, h host.Handler) string {
	return fmt.Sprintf("%s:%s:%d:%d", hookFile, snake(h.Event), h.Group, h.Index)
}

type trust struct {
	Hash    string `toml:"trusted_hash"`
	Enabled *bool
}

func (t trust) runs(hash string) bool { return t.Hash == hash && (t.Enabled == nil || *t.Enabled) }

func readTrust(text []byte) (map[string]trust, error) {
	var config struct {
		Hooks struct{ State map[string]trust }
	}
	err := decode(text, &config)
	return config.Hooks.State, err
}

func decode(text []byte, into any) error {
	err := toml.Unmarshal(bytes.TrimPrefix(text, []byte(bom)), into)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Trusted implements host.Truster.
func (h Host) Trusted(text []byte, hashes map[host.Handler]string) (bool, error) {
	file, err := h.HookFile()
	if err != nil {
		return false, err
	}
	state, err := readTrust(text)
	for handler, hash := range hashes {
		if !state[trustKey(file, handler)].runs(hash) {
			return false, err
		}
	}
	return true, err
}

// EditTrust implements host.Truster. Dropping what it granted restores the
// text byte for byte.
func (h Host) EditTrust(text []byte, edit host.TrustEdit) ([]byte, error) {
	file, err := h.HookFile()
	if err != nil {
		return nil, err
	}
	if _, err := readTrust(text); err != nil {
		return nil, err
	}
	body, hasBOM := strings.CutPrefix(string(text), bom)
	rename := map[string]string{}
	for _, handler := range slices.Concat(edit.Drop, slices.Collect(maps.Values(edit.Move))) {
		rename[trustKey(file, handler)] = ""
	}
	for from, to := range edit.Move {
		rename[trustKey(file, from)] = trustKey(file, to)
	}
	body = rekey(body, []string{"hooks", "state"}, rename)

	if trusted, _ := h.Trusted([]byte(body), edit.Grant); !trusted {
		body = grant(body, file, edit.Grant)
	}
	if _, err := readTrust([]byte(body)); err != nil {
		return nil, errors.New(
			`hooks.state is an inline table, which belay cannot edit; write its entries as [hooks.state."KEY"] tables`)
	}
	if hasBOM {
		body = bom + body
	}
	return []byte(body), nil
}

// grant puts the entries at the end of the text, in place of any older ones.
func grant(config, hookFile string, hashes map[host.Handler]string) string {
	eol := lineEnd(config)
	var tables []string
	drop := map[string]string{}
	for handler, hash := range hashes {
		key := trustKey(hookFile, handler)
		drop[key] = ""
		tables = append(tables, "[hooks.state."+text.Quote(key)+"]"+eol+"trusted_hash = "+text.Quote(hash)+eol)
	}
	slices.Sort(tables)
	if config = rekey(config, []string{"hooks", "state"}, drop); config != "" {
		config += eol
	}
	return config + strings.Join(tables, eol)
}

// rekey renames entries of one table in valid TOML, and removes those whose
// new name is empty.
func rekey(config string, under []string, rename map[string]string) string {
	type splice struct {
		start, end int
		with       string
		table      bool
	}
	var splices []splice
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(config)); parser.NextExpression(); {
		node := parser.Expression()
		header := node.Kind != unstable.KeyValue
		if header {
			table = nil
		}
		path := slices.Clone(table)
		var first, name unstable.Range
		for keys := node.Key(); keys.Next(); {
			if len(path) == len(table) {
				first = keys.Node().Raw
			}
			path = append(path, string(keys.Node().Data))
			if len(path) == len(under)+1 {
				name = keys.Node().Raw
			}
		}
		if header {
			table = path
		}
		if len(path) <= len(under) || !slices.Equal(path[:len(under)], under) {
			continue
		}
		switch to, ok := rename[path[len(under)]]; {
		case ok && to == "":
			start := strings.LastIndexByte(config[:first.Offset], '\n') + 1
			end := max(int(first.Offset), int(node.Raw.Offset+node.Raw.Length))
			line, _, _ := strings.Cut(config[end:], "\n")
			splices = append(splices, splice{start: start, end: min(end+len(line)+1, len(config)), table: header})
		case ok && name.Length > 0:
			splices = append(splices, splice{start: int(name.Offset), end: int(name.Offset + name.Length), with: text.Quote(to)})
		}
	}
	for _, s := range slices.Backward(splices) {
		before, after := config[:s.start], config[min(s.end, len(config)):]
		if s.table { // the line end that set the table apart goes with it
			shorter := strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
			if after == "" || strings.HasSuffix(shorter, "\n") {
				before = shorter
			} else {
				after = strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
			}
		}
		config = before + s.with + after
	}
	return config
}
