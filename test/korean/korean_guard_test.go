//go:build unix

package korean_test

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func setLocale(w *scenario.World, locale string) { w.Env = append(w.Env, "LANG="+locale) }

func TestKoreanGuard(t *testing.T) {
	t.Parallel()
	w, c := scenario.GuardedWorld(t)
	w.Write(testkit.Files{".env": "API_KEY=9f8e7d6c5b4a39281706\n", "a.txt": "1", "b.txt": "2", "c.txt": "3",
		"src/app.js": "edited\n"})
	for command, want := range map[string]string{
		"rm -rf dist":                          "",
		"psql shop_test -c 'drop table users'": "",
		"psql shop_test -c 'drop database s'":  "s 데이터베이스를 모든 데이터와 함께 삭제합니다",
		"rm notes.txt":                         "다음을 삭제합니다: 추적되지 않는 파일(notes.txt)",
		"git reset --hard":                     "커밋하지 않은 변경(src/app.js)을 버립니다",
		"git clean -f":                         "git에 사본이 없는 파일(.env, a.txt, b.txt 외 2개)을 삭제합니다",
		"docker exec db rm -rf /srv/data":      "저장되어 있는지 belay가 확인할 수 없는 db 컨테이너의 /srv/data 경로를 삭제합니다",
		"gh auth token":                        "gh auth token 명령의 출력에 든 자격 증명을 대화에 노출합니다",
		"vagrant destroy":                      "가상 머신을 디스크와 함께 삭제합니다",
	} {
		setLocale(w, "C")
		english := scenario.Decode[guard.Decision](t, w.Belay(0, "guard", "explain", command, "--json"))
		setLocale(w, "ko_KR.UTF-8")
		korean := scenario.Decode[guard.Decision](t, w.Belay(0, "guard", "explain", command, "--json"))
		if korean.Loss != want || korean.Level != english.Level || korean.Family != english.Family {
			t.Errorf("%s: %+v, and in English %+v", command, korean, english)
		}
	}
	scenario.Contains(t, c.Asks("rm notes.txt"), "ask ", "`rm notes.txt` 명령은", "더 안전한 방법: 빌드나 설치로")
	scenario.Contains(t, c.Asks("rm -rf ~"), "deny ", "다른 방법으로 시도하지 마세요", "`belay approve ")
	scenario.Contains(t, w.Belay(0, "guard", "explain", "ls"), "통과: ")
	scenario.Contains(t, w.Belay(0, "guard", "log"), "확인 요청 claude", "거부됨 claude", "이 동작은 다음을 삭제합니다")

	id := scenario.Decode[struct{ Stops []guard.Stop }](t, w.Belay(0, "guard", "log", "--json")).Stops[0].ID()
	setLocale(w, "C")
	if out := w.Run(id+"\n", "approve", id, "--yes"); out.Exit != 0 {
		t.Fatalf("%+v", out)
	}
	c.Passes("rm -rf ~")
}

func TestKoreanRulesAndProfile(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Belay(0, "config", "--user", "language", "ko")
	out := w.Run("1\n1\n\n3\n", "profile")
	scenario.Contains(t, out.Stdout, "어떻게 고치면 좋을까요?", "1. 멈추고 나에게 묻기", "품질(quality)", "꼼꼼(careful)", "검증 90",
		"- 보고하기 전에 모든 테스트를")
	scenario.Contains(t, w.Belay(0, "profile", "show", "--json"), `"quality": "careful"`, `"verification": 90`)
	scenario.Contains(t,
		w.Belay(0, "rule", "add", "pnpm을 쓰세요", "--command", "npm install", "--bad", "npm install", "--good",
			"pnpm i"), "규칙을 기록했습니다(모든 곳)")
	scenario.Contains(t, w.Belay(0, "rule", "list"), "적용 중, 모든 곳", "확신도 높음")
	scenario.Contains(t, w.Belay(2, "rule", "suppress", "none"), "규칙이 없습니다")

	c := &scenario.Chat{World: w, ID: "first"}
	scenario.Contains(t, c.Send("SessionStart", map[string]any{"source": "startup"}).HookSpecificOutput.AdditionalContext,
		"pnpm을 쓰세요", "보고하기 전에 모든 테스트를")
	scenario.Contains(t, c.Asks("npm install"), "deny ", "사용자의 규칙에 어긋납니다")
	w.Belay(0, "config", "--user", "language", "en")
	if told := c.Send("SessionStart",
		map[string]any{"source": "resume"}).HookSpecificOutput.AdditionalContext; told != "" {
		t.Errorf("a change of language changed the rules: %s", told)
	}
}

func TestKoreanMemory(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	setLocale(w, "ko_KR.UTF-8")
	scenario.Contains(t, w.Belay(0, "memory", "list"), "기억한 것이 없습니다")
	id := scenario.Decode[struct{ ID string }](t,
		w.Belay(0, "remember", "배포는 화요일에 합니다", "--global", "--keywords", "release", "--json")).ID
	scenario.Contains(t, w.Belay(0, "remember", "배포는 화요일에 합니다", "--global"), "강화됨 "+id)
	scenario.Contains(t, w.Belay(0, "recall", "배포"), "(사실, ", "전역")
	scenario.Contains(t, w.Belay(0, "memory", "show", id), "키워드: release")
	scenario.Contains(t, w.Belay(0, "memory", "show", id, "--json"), `"kind": "fact"`)
	scenario.Contains(t, w.Belay(0, "memory", "stats"), "사실 1개", "해결책: 실험 0")
	scenario.Contains(t, w.Belay(0, "memory", "refute", id), "반박됨")
	scenario.Contains(t, w.Belay(0, "memory", "forget", id), "지웠습니다")
	scenario.Contains(t, w.Belay(2, "memory", "show", id), "그런 기억이 없습니다")
}

func TestKoreanOnboarding(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Sh("mkdir ../tools && cp " + w.Exe + " ../tools/belay")
	w.Exe = filepath.Join(w.Dir, "../tools/belay")
	setLocale(w, "ko_KR.UTF-8")
	scenario.Contains(t, w.Belay(2, "doctor"), "오류: ", "어느 호스트에도", "해결: belay init")
	scenario.Contains(t, w.Run("n\n", "init").Stderr, "진행할까요?", "아무것도 바꾸지 않았습니다")
	scenario.Contains(t, w.Belay(0, "init", "--yes"), "훅을 설치했습니다", "새 에이전트 세션부터")
	scenario.Contains(t, w.Belay(0, "doctor", "--context"), "문제가 없습니다", "바이트  필요할 때  종류")
	scenario.Contains(t, w.Belay(0, "pause"), "belay를 끕니다")
	scenario.Contains(t, w.Belay(0, "resume"), "belay를 켰습니다")
	setLocale(w, "C")
	scenario.Contains(t, w.Belay(0, "doctor"), "No problems")

	setLocale(w, "ko_KR.UTF-8")
	w.Sh("mv ../tools ../moved && touch -t 202001010000 ../moved/belay")
	w.Exe = filepath.Join(w.Dir, "../moved/belay")
	c := &scenario.Chat{World: w, ID: "first"}
	scenario.Contains(t, c.Send("SessionStart", map[string]any{"source": "startup"}).SystemMessage, "더는 없습니다",
		"belay doctor --fix")
	scenario.Contains(t, w.Belay(0, "uninstall", "--yes"), "claude 및 codex에서 belay를 제거했습니다")
}
