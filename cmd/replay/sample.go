//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Each sample is one text, in which a line "-- NAME" starts a file.
//
//go:embed samples
var samples embed.FS

// writeSample makes a new repository with the kinds of input that real projects often lack.
func writeSample(ctx context.Context, language, dir string) error {
	text, err := samples.ReadFile("samples/" + language + ".txt")
	if err != nil {
		return fmt.Errorf("there are samples for python, javascript and go, and none for %q", language)
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	s := &side{dir, ownEnv(os.DevNull)}
	for _, file := range strings.Split("\n"+strings.TrimSpace(string(text)), "\n-- ")[1:] {
		name, content, _ := strings.Cut(file+"\n", "\n")
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755), s.put(name, content)); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "-m", "Start"}} {
		if _, err := s.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
