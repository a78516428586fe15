package tui

const defaultEditor = "notepad"
