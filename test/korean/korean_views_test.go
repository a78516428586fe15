//go:build unix

package korean_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/browser"
)

// koreanByConfig is a world whose user has chosen Korean, whatever the locale.
func koreanByConfig(t testing.TB) *scenario.World {
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Belay(0, "config", "--user", "language", "ko")
	return w
}

// TestKoreanPages also writes screenshots into the folder BELAY_SHOTS, if that is set.
func TestKoreanPages(t *testing.T) {
	t.Parallel()
	page, w := browser.New(t), scenario.NewWorld(t, scenario.ShShop)
	w.Planned("수수료가 붙는다 ::test")
	seal := w.UI().Field("/", "seal")
	w.Env = append(w.Env, "LC_ALL=", "LANG=ko_KR.UTF-8")
	s := w.UI()
	look := func(name string) {
		if page.Eval(`document.documentElement.lang`) != "ko" || page.Text("#error") != "" ||
			strings.Contains(page.Text("body"), "%!") {
			t.Errorf("%s: %s", name, page.Text("body"))
		}
		if page.Eval(`!!document.body.innerHTML.match(/class="[^"]*[가-힣]/)`) != false {
			t.Errorf("%s has a translated class", name)
		}
		for _, width := range []int{360, 1180} {
			page.Viewport(width, 560)
			if page.Eval(`document.documentElement.scrollWidth > innerWidth`) != false {
				t.Errorf("%s is wider than %d", name, width)
			}
			if dir := os.Getenv("BELAY_SHOTS"); dir != "" {
				page.Screenshot(filepath.Join(dir, fmt.Sprintf("ko-%d-%s.png", width, name)))
			}
		}
	}
	scenario.Contains(t, s.Ask(401, "GET", s.Origin+"/", nil), "키가 필요합니다")
	scenario.Contains(t, s.Get("/drive"), "<code>belay drive &#34;원하는 것&#34;</code> 명령은")
	scenario.Contains(t, s.Post(200, "/approve", "seal", seal), "승인했습니다") // it was drawn in English
	scenario.Contains(t, s.Post(409, "/approve", "seal", seal), "승인하지 않았습니다")
	w.IsIn("fee", task.Approved)

	w.Belay(0, "task", "start", "fee")
	w.Run("# 주문 환불\n\n## Goal\n결제한 주문은 한 번만 환불할 수 있다.\n\n## Cases\n- 전액이 돌아온다 ::test\n- 영수증이 읽기 좋다 ::manual\n", "task",
		"add", "-")
	w.Write(testkit.Files{"src/tax.c": "wrong"})
	w.Belay(1, "check")
	w.Belay(0, "remember", "스테이징은 8080 포트를 쓴다")
	w.Belay(0, "rule", "add", "pnpm을 쓴다", "--command", "npm install", "--bad", "npm install", "--good", "pnpm i")
	w.Chat("first").Asks("git reset --hard")
	w.HadDrive(drive.Run{Request: "수수료를 받는다", Settings: drive.Defaults(), Started: time.Now(), Branch: "main",
		Rounds: 3, Elapsed: 69 * time.Minute,
		Spent: host.Usage{Tokens: 184200, Cost: 1.25},
		Wall:  &drive.Wall{Kind: drive.NeedsPerson, Cause: "테스트가 바뀌었습니다.", Lift: "belay approve"},
		Jobs:  []*drive.Job{{Slug: "fee", Title: "수수료", Step: "check", Tries: []drive.Try{{Said: "끝났습니다."}}}}})
	for path, wants := range map[string][]string{
		"/": {"승인 대기", "마지막 검사", "1개 중 0개 입증", "케이스 2개"}, "/task?name=fee": {"케이스", "증거"}, "/verdict": {"회귀", "추이", "월 "},
		"/drive": {"1시간 9분", "중단 사유", "시도 1회"}, "/memory": {"지우기"}, "/rules": {"pnpm", "위반 0회"}, "/guard": {"확인 요청"},
		"/stats": {"잡아낸 회귀", "1회: 통과 0, 실패 1"}, "/projects": {"막힘 0, 완료 0"},
	} {
		page.Open(s.Link(path))
		scenario.Contains(t, page.Text("main"), wants...)
		name, _, _ := strings.Cut(path[1:], "?")
		look(name)
	}

	// The scripts take their words from the page.
	page.Open(s.Link("/rules"))
	page.Eval(`void (window.fetch = () => Promise.reject())`)
	page.Click("#rules button.link")
	page.WaitText("belay가 응답하지 않았습니다.")
	c := scenario.Connect(t, w, nil)
	page.Open(scenario.PutOnShow(c, scenario.SignInChoice()))
	page.Click("#confirm")
	page.WaitText("보내지 못했습니다: 선택지를 고르거나")
	look("show")
	c.Call(true, "show", scenario.Fields{"action": "close"})
	page.WaitText("에이전트와의 대화에서 답해 주세요")
}

func TestKoreanStatsAndStatusLine(t *testing.T) {
	t.Parallel()
	w := koreanByConfig(t)
	w.Env = append(w.Env, "NO_COLOR=1")
	line := func() string {
		out, err := w.Fed(w.StatusInput(), w.Exe, "statusline", "--full").Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	scenario.Contains(t, line(), "belay · 설정되지 않음")
	w.Belay(0, "init", "--yes", "--host", "claude")
	w.Belay(0, "check")
	scenario.Contains(t, line(), "컨텍스트", "belay · 통과")
	w.Write(testkit.Files{"src/tax.c": "ok, edited"})
	scenario.Contains(t, line(), "오래됨(이전: 통과)")

	_, rows, _ := strings.Cut(w.Belay(0, "stats"), "\n")
	scenario.Contains(t, rows, "통과 1, 실패 0", "훅 소요 시간")
	label := regexp.MustCompile(`^  .+?  +`)
	for row := range strings.Lines(rows) {
		if text.Width(label.FindString(row)) != 26 {
			t.Errorf("out of line: %q", row)
		}
	}
	if w.Summary().History[0].Verdict != "pass" {
		t.Error("JSON is translated")
	}

	w.Belay(0, "config", "--user", "language", "en")
	scenario.Contains(t, line(), "stale (was pass)")
}

func TestKoreanTUI(t *testing.T) {
	t.Parallel()
	w := koreanByConfig(t)
	w.Run("# Fee\n\n- 수수료가 붙는다 ::test\n", "task", "add", "-")
	p := scenario.OpenPane(t, w, "--host claude")
	p.See("프롬프트를 입력하세요", "검사 전 · 승인 대기 1 · ? 도움말")
	p.Press("F1")
	p.See("─ 도움말 ─", "새 대화 시작")
	p.Press("F7")
	p.See("대기함 1/1", "계획: Fee", "y 승인")
	p.Enter("승인")
	p.See("승인했습니다: Fee")
	w.IsIn("fee", task.Approved)
	w.Write(testkit.Files{"src/tax.c": "wrong"})
	p.Enter("/check")
	p.See("■ 실패")
	p.Press("F2")
	scenario.Lacks(t, p.See("─ 작업 ─", "fee"), "판정")
	p.Press("F3")
	p.See("회귀: tax", "월 ")
	p.Press("F4")
	p.See("잡아낸 회귀")
}

func TestKoreanTeamBoard(t *testing.T) {
	t.Parallel()
	page, w := browser.New(t), koreanByConfig(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	token := scenario.Decode[struct{ Token string }](t, w.Belay(0, "team", "token", "create", "ana", "--json")).Token
	server := w.Command(w.Exe, "team", "serve", "--listen", address)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	scenario.Eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	w.Sh("git remote add origin https://example.com/acme/shop")
	w.Run(token+"\n", "team", "login", "http://"+address)
	w.Write(testkit.Files{scenario.FeeFile: "# 수수료\n\n## Cases\n- 보기에 맞다 ::manual\n"})
	w.Belay(0, "team", "sync")

	page.Open("http://" + address + "/projects")
	for _, try := range [][2]string{{"wrong", "토큰이 없거나"}, {token, "케이스 1개 중 0개 입증"}} {
		page.Type("#token", try[0])
		page.Click(".sign-in button")
		page.WaitText(try[1])
	}
	scenario.Contains(t, page.Text("section.todo"), "할 일", "수수료")
	if dir := os.Getenv("BELAY_SHOTS"); dir != "" {
		page.Viewport(1180, 400)
		page.Screenshot(filepath.Join(dir, "ko-board.png"))
	}
}
