package i18n

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestAnErrorIsWordedWhenRead(t *testing.T) {
	defer func(was func() bool) { wantsKorean = was }(wantsKorean)
	wantsKorean = func() bool { t.Fatal("making an error asked for the language"); return false }
	var sentinel error = Error{Text: "that card has retired"}
	err := Later("could not forget: %w", sentinel)
	if !errors.Is(err, sentinel) || errors.Is(err, io.EOF) || errors.Is(sentinel, err) {
		t.Error("it wraps something else than its argument")
	}
	wantsKorean = nil
	if got := err.Error(); got != "could not forget: that card has retired" {
		t.Error(got)
	}
	wantsKorean = func() bool { return true }
	if got := err.Error(); strings.Contains(got, "forget") || strings.Contains(got, "retired") {
		t.Error(got)
	}
}
