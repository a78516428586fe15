// Package embedding gives explicit recall its vectors, from the OpenAI-compatible
// endpoint that the user has set. Hooks never use it.
package embedding

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/apikey"
	"github.com/belay/belay/internal/project/config"
)

const maxReply = 16 << 20

var errNotAPI error = i18n.Error{Text: "the reply does not hold one vector for each text: check embeddings.endpoint"}

type endpoint struct {
	config.Embeddings
	url *url.URL
	key string
}

// open loads the key saved for this embeddings endpoint; the judge's keys never go to it.
func open(home store.Home, settings config.Embeddings) (*endpoint, error) {
	address, err := url.Parse(settings.Endpoint)
	if err != nil {
		return nil, i18n.Errorf("embeddings.endpoint is no address: set it again")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/embeddings") + "/embeddings"
	key, err := apikey.Load(home, "embeddings", settings.Endpoint)
	if err != nil {
		return nil, err
	}
	if name := address.Hostname(); key != "" && address.Scheme != "https" && !strings.EqualFold(name, "localhost") &&
		!net.ParseIP(name).IsLoopback() {
		return nil, i18n.Errorf("the key would go to %s unencrypted: use https in embeddings.endpoint", address.Host)
	}
	return &endpoint{Embeddings: settings, url: address, key: key}, nil
}

// embed does not retry, since someone is waiting and search by words can answer instead.
func (e *endpoint) embed(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	status, body, err := e.post(ctx, texts)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, i18n.Errorf("%s did not answer in %s: check it, or raise embeddings.timeout", e.url.Host, e.Timeout)
	case err != nil:
		return nil, i18n.Errorf("cannot reach %s (%s): check the network and embeddings.endpoint", e.url.Host,
			e.quote(err.Error()))
	case status == http.StatusOK:
		return e.read(body, len(texts))
	}
	fix := i18n.Text("check embeddings.endpoint and embeddings.model")
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		fix = "save a valid key with belay judge key embeddings"
	} else if status == http.StatusTooManyRequests || status >= 500 {
		fix = "try again later"
	}
	var complaint struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &complaint) // servers word their errors in many shapes
	return nil, i18n.Errorf("HTTP %d (%s): %s", status,
		e.quote(cmp.Or(complaint.Error.Message, http.StatusText(status))), fix)
}

func (e *endpoint) quote(s string) string {
	if e.key != "" {
		s = strings.ReplaceAll(s, e.key, "[key]")
	}
	return text.Cut(text.Line(secret.Mask(s)), 200)
}

func (e *endpoint) post(ctx context.Context, texts []string) (status int, body []byte, err error) {
	data, err := json.Marshal(map[string]any{"model": e.Model, "input": texts})
	if err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(data))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "belay")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	// A redirect would take the memories to an address that the user never set.
	direct := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := direct.Do(request)
	if err != nil {
		return 0, nil, cmp.Or(errors.Unwrap(err), err) // without the address, whose query may be private
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReply))
	return response.StatusCode, body, err
}

// read puts the n vectors of a reply in the order of the texts.
func (e *endpoint) read(body []byte, n int) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if json.Unmarshal(body, &reply) != nil || len(reply.Data) != n {
		return nil, errNotAPI
	}
	vectors := make([][]float32, n)
	for i, d := range reply.Data {
		if d.Index != nil {
			i = *d.Index
		}
		indexIsFree := i >= 0 && i < n && vectors[i] == nil
		lengthFits := len(d.Embedding) > 0 && len(d.Embedding) == len(reply.Data[0].Embedding)
		if !indexIsFree || !lengthFits {
			return nil, errNotAPI
		}
		vectors[i] = d.Embedding
	}
	return vectors, nil
}
