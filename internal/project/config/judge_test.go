package config

import (
	"strings"
	"testing"
)

func TestTheJudgeIsTheUsersAlone(t *testing.T) {
	var doc []byte
	for _, pair := range [][2]string{
		{"judge.model", "small"}, {"judge.model_plan", "large"}, {"judge.daily_tokens", "200,000"},
		{"judge.endpoint", " http://localhost:11434/v1 "}, {"judge.transport", "OpenAI"}, {"judge.record", "on"},
	} {
		if _, err := Set(nil, pair[0], pair[1], false); err == nil || !strings.Contains(err.Error(), "--user") {
			t.Errorf("%s in a project gave %v", pair[0], err)
		}
		var err error
		if doc, err = Set(doc, pair[0], pair[1], true); err != nil {
			t.Fatal(err)
		}
	}
	c, err := Load(homeWith(t, string(doc)), nil)
	if j := c.Judge; err != nil || j.ModelFor("plan") != "large" || j.ModelFor("diff") != "small" ||
		j.DailyTokens != 200_000 ||
		j.Endpoint != "http://localhost:11434/v1" || j.Transport != "openai" || !j.Record {
		t.Errorf("got %+v, %v", j, err)
	}
	if _, err := Load(homeWith(t, ""), doc); err == nil {
		t.Error("a project's file set the judge")
	}
	for _, pair := range [][2]string{
		{"judge.endpoint", "localhost:11434"}, {"judge.endpoint", "https://a:b@models.example"}, {"judge.model", "--help"},
		{"judge.daily_tokens", "-1"}, {"judge.daily_tokens", "many"},
	} {
		if _, err := Set(nil, pair[0], pair[1], true); err == nil {
			t.Errorf("took %q", pair)
		}
	}
}
