//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/task"
)

// underKoreanLocale is the same repository, seen by a user whose locale is Korean.
func underKoreanLocale(w *world) *world {
	repo := *w.Repo
	repo.Env = append(slices.Clone(w.Env), "LANG=ko_KR.UTF-8", "LC_ALL=")
	return &world{&repo, w.t, w.exe}
}

// saysInKorean fails unless said has the wanted words, and none that English prose cannot do without.
func saysInKorean(t *testing.T, said string, want ...string) {
	t.Helper()
	contains(t, said, want...)
	if left := regexp.MustCompile(`\b(the|and|with|for|of|is|to|not)\b|%!`).FindString(strings.ReplaceAll(said,
		" is wrong", "")); left != "" {
		t.Errorf("%q is left in:\n%s", left, said)
	}
}

func TestVerdictsInKorean(t *testing.T) {
	t.Parallel()
	english := watchedWorld(t, shShop)
	w := underKoreanLocale(english)
	saysInKorean(t, w.belay(0, "check"), "통과: 회귀 없음", "통과 2, 실패 0, 건너뜀 0")

	c := w.chat("one")
	c.write("src/tax.c", "bad")
	saysInKorean(t, c.stop().Reason, "회귀 1건", "코드를 고치세요")
	saysInKorean(t, c.stop().SystemMessage, "미완료", "tax (회귀)")
	saysInKorean(t, w.belay(1, "check"), "실패: 회귀 1건", "\n회귀        tax\n", "다시 실행:")
	saysInKorean(t, w.belay(0, "status"), "\n판정      실패: 회귀 1건", "\n다음      tax 문제를 고친 뒤")
	saysInKorean(t, w.belay(0, "status", "--all"), "대기열 0개")
	w.expect("fail: regressed tax")
	contains(t, english.belay(0, "status"), "FAIL: 1 regressed")

	// A finding has one id in both languages, and stays accepted in the other.
	w.Write(files{"src/tax.c": "ok\n"})
	w.Edit("tests/run.sh", "total tax", "total")
	saysInKorean(t, w.belay(3, "check"), "검토 필요: 삭제됨 1건", "기준에서는 실행되었는데")
	id := strings.Fields(w.belay(0, "approve"))[0]
	english.expect("review: removed tax")
	english.belay(0, "approve", id, "--yes")
	w.expect("pass")

	saysInKorean(t, w.belay(4, "check", "--test", "absent-runner"), "알 수 없음: 증거 없음 1건", "absent-runner 명령을 찾을 수 없습니다")
}

func TestATasksLifeInKorean(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.belay(0, "config", "--user", "language", "ko")
	saysInKorean(t, w.run("# 수수료\n- 된다 ::tset x\n", "task", "add", "-").stderr, "::tset 바인딩은 없습니다")
	saysInKorean(t, w.run("# Fee\n- 수수료를 받는다 ::test fee\n- 보기에 좋다 ::manual\n", "task", "add", "-").stdout, "케이스 2개")
	saysInKorean(t, w.belay(1, "task", "start", "fee"), "승인되지 않았습니다", "belay approve fee")
	saysInKorean(t, w.belay(0, "task", "list"), "계획됨      fee: Fee")
	connect(t, w, answering(func(message string) (string, fields) {
		saysInKorean(t, message, "다음 항목을 승인할까요?", " 계획 fee: ")
		return "accept", tickFee(strings.Replace(message, " 계획 fee:", " plan fee:", 1))
	})).call(true, "approve", nil)

	w.belay(0, "config", "--user", "language", "en")
	w.isIn("fee", task.Approved)
	w.belay(0, "config", "--user", "language", "ko")
	saysInKorean(t, w.belay(0, "task", "start", "fee"), "남은 케이스:")
	saysInKorean(t, w.belay(1, "task", "done"), "완료 불가:", "미입증: 수수료를 받는다", "사람의 확인 대기: 보기에 좋다")
	w.addTest("fee")
	saysInKorean(t, w.belay(3, "check"), "fee 작업의 케이스 2개 중 1개 입증")
	saysInKorean(t, w.belay(0, "status"), "승인 대기", "1. 검증됨: 수수료를 받는다")
	saysInKorean(t, w.belay(0, "approve", "--all", "--yes"), "수동 확인: 보기에 좋다", "항목 1개를 승인했습니다")
	saysInKorean(t, w.belay(0, "task", "done"), "완료: fee")
	contains(t, w.Read(".belay/done/fee.md"), "- Verdict: pass", "1. verified: ", "2. reviewed: ")
}

func TestADriveInKorean(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee", "tip")
	n.agents(honest)
	said := underKoreanLocale(n.world).belay(1, "drive", "--host", "claude", "--no-judge", "--allow", "Bash",
		"--max-rounds", "1")
	saysInKorean(t, said, "fee: 에이전트: 1번째 시도", "미완료: ", "커밋 1개", "(시도 1회)", "중단 사유: 라운드 한도", "tip 작업이 끝나지 않았습니다")
	contains(t, n.Read(".belay/done/fee.md"), "It took 1 try.")
}

func TestStatusSaysWhenNoHostCallsBelay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	bin := t.TempDir()
	for _, name := range []string{"claude", "codex"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	w.Env = append(w.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	lacks(t, w.belay(0, "status"), "doctor")

	old := filepath.Join(bin, "old", "belay")
	w.Sh("mkdir " + filepath.Dir(old) + " && cp " + w.exe + " " + old + " && " + old + " init --yes --host claude")
	lacks(t, w.belay(0, "status"), "doctor") // one host is enough
	w.Sh("rm " + old)
	contains(t, w.belay(0, "status"), old+", which is no longer there", ": belay doctor --fix\n")
	w.run("", "doctor", "--fix")
	lacks(t, w.belay(0, "status"), "doctor")

	w.Sh(`rm -f "$HOME/.claude/settings.json" "$HOME/.codex/hooks.json"`)
	contains(t, w.belay(0, "status"), "hooks are missing", ": belay doctor --fix\n")
	contains(t, w.ui().get("/"), "hooks are missing", "belay doctor --fix")
	contains(t, connect(t, w, nil).call(true, "status", nil), "Hooks: belay's hooks are missing",
		"to run: belay doctor --fix", "Next: check the working tree")
	t.Run("in the cockpit", func(t *testing.T) {
		p := openPane(t, w, "")
		p.see("mend the hooks")
		p.press("F2")
		p.see("hooks are missing")
	})
	w.belay(0, "pause")
	lacks(t, w.belay(0, "status"), "doctor")
}
