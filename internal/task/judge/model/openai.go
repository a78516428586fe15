package model

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/belay/belay/internal/host"
)

// openai is the Chat Completions API, which local servers speak too.
type openai struct{}

func (openai) cheapModel() string { return "gpt-6-luna" }

func (openai) address(base url.URL) url.URL {
	if base.Host == "" {
		base = url.URL{Scheme: "https", Host: "api.openai.com"}
	}
	if base.Path = strings.TrimRight(base.Path, "/"); base.Path == "" {
		base.Path = "/v1"
	}
	base.Path = strings.TrimSuffix(base.Path, "/chat/completions") + "/chat/completions"
	return base
}

func (openai) sign(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

func (openai) request(ask Ask) object {
	request := object{"model": ask.Model, "max_completion_tokens": maxOutput, "temperature": 0,
		"messages": []object{{"role": "system", "content": ask.System}, {"role": "user", "content": ask.Prompt}}}
	if len(ask.Schema) > 0 {
		request["response_format"] = object{
			"type": "json_schema", "json_schema": object{"name": "answer", "strict": true, "schema": ask.Schema},
		}
	}
	return request
}

// A server that refuses the bound on the output, as too large for its model or
// as unknown, has a bound of its own.
func (openai) relax(request object, complaint string) bool {
	return drop(request, complaint, "temperature") || drop(request, complaint, "response_format", "schema") ||
		drop(request, complaint, "max_completion_tokens", "max_tokens", "context length")
}

func (openai) read(body []byte) (Answer, error) {
	var completion struct {
		Model   string
		Choices []struct {
			Message struct{ Content, Refusal string }
			Finish  string `json:"finish_reason"`
		}
		Usage struct {
			Input  int64 `json:"prompt_tokens"`
			Output int64 `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 {
		return Answer{}, errNotAPI
	}
	choice := completion.Choices[0]
	answer := Answer{Text: choice.Message.Content, Model: completion.Model,
		Usage: host.Usage{Tokens: completion.Usage.Input + completion.Usage.Output}}
	// Some local servers leave a model's reasoning in front of its answer.
	if thought, rest, ok := strings.Cut(answer.Text, "</think>"); ok &&
		strings.HasPrefix(strings.TrimSpace(thought), "<think>") {
		answer.Text = strings.TrimSpace(rest)
	}
	switch {
	case choice.Message.Refusal != "", choice.Finish == "content_filter":
		return answer, host.ErrDeclined
	case choice.Finish == "length":
		return answer, host.ErrCutOff
	}
	return answer, nil
}
