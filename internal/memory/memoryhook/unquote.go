package memoryhook

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
)

// unquote cuts forgotten words out of the JSON files that hold prompts: the sessions' and the cockpit's.
func unquote(home store.Home, quotes []string) (failed error) {
	if len(quotes) == 0 {
		return nil
	}
	var patterns []string
	for _, quote := range quotes {
		encoded, _ := json.Marshal(quote) // strings always encode
		patterns = append(patterns, regexp.QuoteMeta(string(encoded[1:len(encoded)-1])))
	}
	// Escapes are matched and kept, so that no quote is found to begin inside one.
	quoted, err := regexp.Compile(`(?i)(` + strings.Join(patterns, "|") + `)|\\u....|\\.`)
	if err != nil {
		return err
	}
	for _, pattern := range []string{"sessions/*/" + filePrompts + "*", "sessions/*/trail", "history/*.json"} {
		names, _ := fs.Glob(os.DirFS(home.Path()), pattern) // the patterns are valid
		for _, name := range names {
			failed = errors.Join(failed, unquoteFile(home.Path(name), quoted))
		}
	}
	return failed
}

func unquoteFile(path string, quoted *regexp.Regexp) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	cut := quoted.ReplaceAllFunc(data, func(match []byte) []byte {
		if len(match) <= len(`\u0000`) {
			return match
		}
		return []byte(memory.Forgotten)
	})
	if err != nil || bytes.Equal(cut, data) {
		return err
	}
	return store.WriteFile(path, cut, 0o600)
}
