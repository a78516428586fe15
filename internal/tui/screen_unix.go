//go:build unix

package tui

import "os"

const defaultEditor = "vi"

func allowEscapes(*os.File) error { return nil }
