//go:build unix

package tui

const defaultEditor = "vi"
