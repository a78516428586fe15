package model

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/belay/belay/internal/host"
)

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) cheapModel() string { return "claude-haiku-5-5" }

func (anthropic) address(base url.URL) url.URL {
	if base.Host == "" {
		base = url.URL{Scheme: "https", Host: "api.anthropic.com"}
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/messages"), "/v1") +
		"/v1/messages"
	return base
}

func (anthropic) sign(h http.Header, key string) {
	h.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		h.Set("X-Api-Key", key)
	}
}

func (anthropic) request(ask Ask) object {
	request := object{"model": ask.Model, "max_tokens": maxOutput, "temperature": 0,
		"messages": []object{{"role": "user", "content": ask.Prompt}}}
	if ask.System != "" {
		request["system"] = ask.System
	}
	if len(ask.Schema) > 0 {
		request["output_config"] = object{"format": object{"type": "json_schema", "schema": ask.Schema}}
	}
	return request
}

func (anthropic) relax(request object, complaint string) bool {
	return drop(request, complaint, "temperature") ||
		drop(request, complaint, "output_config", "output format", "output_format", "structured output", "schema")
}

type messageUsage struct {
	Input   int64 `json:"input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

func (u messageUsage) total() int64 { return u.Input + u.Written + u.Read + u.Output }

func (anthropic) read(body []byte) (Answer, error) {
	var message struct {
		Model   string
		Content []struct{ Type, Text string }
		Stop    string `json:"stop_reason"`
		Usage   messageUsage
	}
	if json.Unmarshal(body, &message) != nil || message.Stop == "" {
		return Answer{}, errNotAPI
	}
	answer := Answer{Model: message.Model, Usage: host.Usage{Tokens: message.Usage.total()}}
	for _, block := range message.Content {
		if block.Type == "text" {
			answer.Text += block.Text
		}
	}
	switch message.Stop {
	case "end_turn", "stop_sequence":
		return answer, nil
	case "refusal":
		return answer, host.ErrDeclined
	}
	return answer, host.ErrCutOff
}
