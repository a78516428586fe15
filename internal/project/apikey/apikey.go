// Package apikey keeps the keys that the user has saved for model providers.
package apikey

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// MaxSize is the longest key, in bytes.
const MaxSize = 8192

// File names the file of a provider's key, which is "anthropic", "openai" or "embeddings".
// The guard knows it for a credential by its name.
func File(home store.Home, provider string) (string, error) {
	if provider != "anthropic" && provider != "openai" && provider != "embeddings" {
		return "", errors.New(
			"name the provider: anthropic, or openai for any OpenAI-compatible API, or embeddings for recall by meaning")
	}
	return home.Path("judge-" + provider + ".key"), nil
}

// Save keeps a key where only the user can read it.
func Save(home store.Home, who approval.Person, provider, key string) error {
	path, err := File(home, provider)
	if err := errors.Join(who.Present(), err); err != nil {
		return err
	}
	if key, err = clean([]byte(key)); err != nil {
		return err
	}
	if _, err := home.Dir(); err != nil {
		return err
	}
	// A file that is replaced keeps its mode.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return store.WriteFile(path, []byte(key+"\n"), 0o600)
}

// Remove deletes a provider's key, if there is one.
func Remove(home store.Home, who approval.Person, provider string) error {
	path, err := File(home, provider)
	if err := errors.Join(who.Present(), err); err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Load returns a provider's key, or "" if there is none.
func Load(home store.Home, provider string) (string, error) {
	path, err := File(home, provider)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	key, err := clean(data)
	if err != nil {
		return "", fmt.Errorf("%s holds no usable key: run belay judge key %s", path, provider)
	}
	return key, nil
}

func clean(data []byte) (string, error) {
	key := strings.Trim(strings.TrimSpace(text.Decode(data)), `"'`)
	switch {
	case key == "":
		return "", errors.New("the key is empty: paste it, or pipe it in")
	case len(data) > MaxSize:
		return "", errors.New("that is too long for a key: give the key alone")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("a key is one word of ASCII: give the key alone")
	}
	return key, nil
}
