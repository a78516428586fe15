//go:build unix

package korean_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestMistakesInBothLanguages(t *testing.T) {
	t.Parallel()
	english := scenario.WatchedWorld(t, scenario.ShShop)
	korean := underKoreanLocale(english)
	for _, c := range []struct{ typed, english, korean string }{
		{"config timeout abc", "timeout must be a time", "timeout 값은 0보다 큰 시간"},
		{"config nope 1", `unknown key "nope"`, `알 수 없는 키입니다: "nope"`},
		{"config language ko", "belay config --user", "사용자가 각자 정하며"},
		{"check --base nope", `"nope" is not a commit`, `없는 커밋입니다: "nope"`},
		{"import absent.jsonl", "belay: no such file or folder: /", "belay: 파일이나 폴더가 없습니다: /"},
		{"task add absent.md", "absent.md", "파일이나 폴더가 없습니다"},
		{"check --foo", "unknown flag: --foo; see belay check --help", "알 수 없는 옵션입니다: --foo."},
		{"check -z", "unknown flag: -z", "알 수 없는 옵션입니다: -z"},
		{"check ---x", "unknown flag: ---x", "알 수 없는 옵션입니다: ---x"},
		{"check --base", "--base needs a value", "--base 옵션에는 값이 필요합니다"},
		{"check --json=maybe", "--json takes true or false", "true 또는 false"},
		{"drive --parallel x", `--parallel takes a whole number, not "x"`, "--parallel 값은 정수"},
		{"drive --max-time 5", "--max-time takes a time", "--max-time 값은"},
		{"doctor --fix --restore", "--fix and --restore cannot be given together", "함께 쓸 수 없습니다"},
		{"rule add x --project --global", "--project and --global", "함께 쓸 수 없습니다"},
		{"rule add x --line a --path b", "--path and --line", "함께 쓸 수 없습니다"},
		{"rule add x --command npm", "add --bad with one that it must stop, and --good", "--bad"},
		{"rule add x --command npm --bad npm", "--good", "--good"},
		{"completion bash x", "too many arguments", "인수가 너무 많습니다"},
	} {
		args := strings.Fields(c.typed)
		scenario.Contains(t, english.Run("", args...).Stderr, c.english)
		saysInKorean(t, korean.Run("", args...).Stderr, c.korean)
	}
}

func TestSettingsInKorean(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop)
	w.Belay(0, "config", "--user", "language", "ko")
	w.Belay(0, "config", "checks.lint.run", "true")
	saysInKorean(t, w.Belay(0, "config"), "timeout = 10m  # 기본값; 검사 하나의 시간 한도", "language = ko  # 사용자;",
		"# 프로젝트; 이 검사의 셸 명령")
	scenario.Contains(t, w.Belay(0, "config", "timeout", "--json"), `"default"`)

	w.Write(testkit.Files{".belay/config.toml": "\nstop = \"yes\"\n"})
	saysInKorean(t, w.Run("", "config").Stderr, ".belay/config.toml:2: stop 값은 따옴표 없는 true 또는 false여야 합니다")
}

func TestRecallsNoteInKorean(t *testing.T) {
	t.Parallel()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer down.Close()
	w := underKoreanLocale(scenario.WatchedWorld(t, scenario.ShShop))
	w.Belay(0, "config", "--user", "embeddings.endpoint", down.URL)
	w.Belay(0, "remember", "배포는 금요일에 하지 않는다")
	said := w.Run("", "recall", "배포")
	saysInKorean(t, said.Stdout+said.Stderr, "의미 검색에 실패하여", "나중에 다시 시도하세요")
}
