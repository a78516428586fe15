// Package apikey keeps the keys that the user has saved for model providers. A key
// goes only to the server that it was saved for, whose name is the second line of its file.
package apikey

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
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

// Endpoint is the address at which the settings use a provider's key, or "" for the vendor's own.
func Endpoint(cfg config.Config, provider string) string {
	switch {
	case provider == "embeddings":
		return cfg.Embeddings.Endpoint
	case (provider == "anthropic") == (cfg.Judge.Transport == "anthropic"):
		return cfg.Judge.Endpoint
	}
	return ""
}

// Server is the host and port of an endpoint, or without one the vendor's. Embeddings have no vendor.
func Server(provider, endpoint string) string {
	if address, err := url.Parse(endpoint); err == nil && address.Host != "" {
		return strings.TrimSuffix(strings.ToLower(address.Host), ":443")
	}
	return map[string]string{"anthropic": "api.anthropic.com", "openai": "api.openai.com"}[provider]
}

// Save keeps a key for an endpoint where only the user can read it.
func Save(home store.Home, who approval.Person, provider, endpoint, key string) error {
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
	return write(path, key, Server(provider, endpoint))
}

func write(path, key, server string) error {
	// A file that is replaced keeps its mode.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return store.WriteFile(path, []byte(key+"\n"+server+"\n"), 0o600)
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

// Settle ties each key whose file names no server to the one that it goes to now. It is called before a
// setting changes.
func Settle(home store.Home) {
	cfg, err := config.Load(home, nil)
	if err != nil {
		return // no key goes anywhere under settings that cannot be read
	}
	for _, provider := range []string{"anthropic", "openai", "embeddings"} {
		_, _ = Load(home, provider, Endpoint(cfg, provider)) // an unusable key is reported where it is needed
	}
}

// Load returns a provider's key for an endpoint, or "" if there is none. A key whose
// file names no server is tied to the first that it is loaded for.
func Load(home store.Home, provider, endpoint string) (string, error) {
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
	first, savedFor, _ := strings.Cut(strings.TrimSpace(text.Decode(data)), "\n")
	key, err := clean([]byte(first))
	if err != nil {
		return "", fmt.Errorf("%s holds no usable key: run belay judge key %s", path, provider)
	}
	switch server := Server(provider, endpoint); {
	case savedFor == "":
		_ = write(path, key, server) // a home that is read-only still gives its key
	case strings.TrimSpace(savedFor) != server:
		return "", nil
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
