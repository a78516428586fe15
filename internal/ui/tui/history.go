package tui

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

const maxHistory = 100

func historyPath(place project.Place) string {
	return place.Home.Path("history", place.Clone()+".json")
}

func readHistory(path string) (prompts []string, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text.Decode(data)), &prompts); err != nil {
		return nil, i18n.Errorf("no history is kept until you mend or delete %s: %w", path, err)
	}
	return prompts, nil
}

// withPrompt adds a prompt, unless it repeats the last, and keeps the newest.
func withPrompt(prompts []string, prompt string) []string {
	if n := len(prompts); n == 0 || prompts[n-1] != prompt {
		prompts = append(prompts, prompt)
	}
	return prompts[max(0, len(prompts)-maxHistory):]
}

// keepPrompt adds a masked prompt to a history that other cockpits may share.
func keepPrompt(ctx context.Context, path, prompt string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	unlock, err := proc.Lock(ctx, path+".lock", nil)
	if err != nil {
		return err
	}
	defer unlock()
	prompts, err := readHistory(path)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(withPrompt(prompts, secret.MaskValues(prompt, os.Environ()))) // strings always encode
	return store.WriteFile(path, data, 0o600)
}
