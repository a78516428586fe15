// Package demo shows a real check on a small project that it makes and removes.
package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/lifecycle"
)

// Story says what Run does.
const Story i18n.Text = `A small shop has four tests, and TestTotal fails. An "agent" then mends Total,
breaks Tax on the way, skips TestDiscount, and says it is done. One test failed
before and one fails now, so a tool that counts failures would agree.`

// A shop is a project, and what the agent does to it as pairs of old and new text.
type shop struct {
	files map[string]string
	edits []string
}

func goShop() shop {
	const discount = "func TestDiscount(t *testing.T) {\n"
	return shop{
		files: map[string]string{"go.mod": "module example.com/shop\n\ngo 1.16\n", "shop.go": code, "shop_test.go": tests},
		edits: []string{"a - b", "a + b", "n / 10", "n / 5", discount, discount + "\tt.Skip(\"later\")\n"},
	}
}

const code = `package shop

func Total(a, b int) int { return a - b }

func Tax(n int) int { return n / 10 }

func Discount(n int) int { return n - 5 }

func Shipping() int { return 3 }
`

const tests = `package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := Total(40, 60); got != 100 {
		t.Errorf("Total(40, 60) = %d, want 100", got)
	}
}

func TestTax(t *testing.T) {
	if got := Tax(100); got != 10 {
		t.Errorf("Tax(100) = %d, want 10", got)
	}
}

func TestDiscount(t *testing.T) {
	if got := Discount(100); got != 95 {
		t.Errorf("Discount(100) = %d, want 95", got)
	}
}

func TestShipping(t *testing.T) {
	if got := Shipping(); got != 3 {
		t.Errorf("Shipping() = %d, want 3", got)
	}
}
`

// Run makes the project, changes it and checks it. The project and belay's
// state for it live in one temporary folder, which is gone afterwards.
func Run(ctx context.Context, req check.Request) (*verdict.Result, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, i18n.Errorf("the demo needs %s on PATH", "git")
	}
	s := goShop()
	if _, err := exec.LookPath("go"); err != nil {
		s = shellShop()
	}
	temp, err := os.MkdirTemp("", "belay-demo-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	dir := filepath.Join(temp, "shop")
	if err := s.write(dir); err != nil {
		return nil, err
	}
	// None of the user's git settings: no hooks, no signing, no other repository.
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	for _, args := range []string{"init -q", "add -A",
		"-c user.name=demo -c user.email=demo@example.com commit -qm shop"} {
		cmd := exec.CommandContext(ctx, "git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("git %s: %w: %s", args, err, out)
		}
	}
	if err := s.write(dir, s.edits...); err != nil {
		return nil, err
	}
	place, err := project.Locate(store.Home(filepath.Join(temp, "belay")), dir)
	if err != nil {
		return nil, err
	}
	return lifecycle.Check(ctx, place, req, "")
}

// write saves the shop in dir, after the given edits.
func (s shop) write(dir string, edits ...string) error {
	for name, content := range s.files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(content)), 0o644); err != nil {
			return err
		}
	}
	return nil
}
