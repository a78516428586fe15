package tui

const defaultEditor = "notepad"

func canSuspend() bool { return false }
