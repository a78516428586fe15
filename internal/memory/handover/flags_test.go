package handover

import (
	"strings"
	"testing"
)

func TestFlags(t *testing.T) {
	timeout := []string{"Tried raising the timeout: it still hangs"}
	for _, c := range []struct {
		card Card
		want string
	}{
		{Card{Next: "1. Fix tax.go 2. Write the docs 3. Release"}, "bundled"},
		{Card{Next: "①환불 테스트 ②문서 정리 ③배포"}, "bundled"},
		{Card{Next: "Fix tax.go; update the README; bump the version"}, "bundled"},
		{Card{Next: "Fix tax.go. Also update the README. Also bump the version"}, "bundled"},
		{Card{Next: "Fix tax.go; then run the tests; then commit"}, ""},
		{Card{Next: "Run `cd x; make; make test` on 1.2.3"}, ""},
		{Card{Next: "Raise the timeout again.", Failed: timeout}, "contradicted"},
		{Card{Next: "타임아웃 늘리기 다시 시도", Failed: []string{"타임아웃 늘리기 (여전히 멈춤)"}}, "contradicted"},
		{Card{Next: "Find out why raising the timeout does nothing", Failed: timeout}, ""},
		{Card{Next: "Raise the timeout, this time in nginx.conf", Failed: timeout}, ""},
		{Card{Next: "Fix tax.go", Failed: []string{"floats"}, Keep: []string{"Floats"}}, "contradicted"},
		{Card{Next: "a; b; c", Recovered: true}, ""},
	} {
		if got, _, _ := strings.Cut(strings.Join(c.card.Flags(), "\n"), ":"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.card.Next, got, c.want)
		}
	}
}
