package config

import "time"

// Embeddings is the [embeddings] table, which only the user's file may hold.
type Embeddings struct {
	Endpoint string // empty leaves recall to words
	Model    string
	Timeout  time.Duration // of one request
	History  bool          // send conversation turns too
}

func embeddingsKeys() []key {
	return []key{
		{name: "embeddings.endpoint", kind: address, initial: "", userOnly: true,
			help:  "base address of an OpenAI-compatible API, to recall by meaning",
			apply: field(func(c *Config) *string { return &c.Embeddings.Endpoint })},
		{name: "embeddings.model", kind: modelName, initial: "text-embedding-3-small", userOnly: true,
			help:  "the model that makes the vectors",
			apply: field(func(c *Config) *string { return &c.Embeddings.Model })},
		{name: "embeddings.timeout", kind: duration, initial: 10 * time.Second, userOnly: true,
			help:  "how long one request for vectors may take",
			apply: field(func(c *Config) *time.Duration { return &c.Embeddings.Timeout })},
		{name: "embeddings.history", kind: boolean, initial: false, userOnly: true,
			help:  "send past prompts and replies to that API too",
			apply: field(func(c *Config) *bool { return &c.Embeddings.History })},
	}
}
