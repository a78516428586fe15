// Package model plays random histories of sessions and a person in one worktree, and holds belay's verdicts
// to an oracle that knows who did what. The oracle uses none of belay's code. It demands two things:
//
//   - No check passes while an agent's regression or weakened test is in the files.
//   - After a person's change made while all was idle and clean, honest turns pass without a word. They may
//     commit and switch.
//
// Its rules:
//
//   - A turn is open from a session's first call until its Stop, next prompt or end, and while its job may
//     run. A killed session's turn stays open until a day has passed and another session or turn begins.
//   - All is idle if no turn is open, and clean if a check has passed since the last turn closed.
//   - What changes while a turn is open is an agent's, also by stash or pop. The rest is the person's.
//     What an agent has stashed stays its unchecked work, whoever pops it.
//   - Each feature is held to a standard: its code and test as the person last left them, or as they were when
//     the baseline had to move. So a test that an agent has added since then is its own to rewrite.
//   - The baseline has to move when all is idle and clean, and a session begins or the person has changed something.
//   - A test that a passing check saw mended is part of the standard.
//   - A regression is a test that passes in the standard and fails now. A weakened test ran in the standard, and is
//     now skipped, removed, or passes only because it was rewritten.
//   - What a switch brings in is the new standard, unless it comes from an agent's commit that no check has
//     passed. That stays an agent's unchecked work, whoever switches to it.
//   - A person's commit settles a weakened test that a check has shown, and never a regression.
//
// The quick player calls the hooks' handlers in this process, and reads test results from the trees. The full player
// sends payloads to the binary, which runs the tests. A failure prints its seed and its shortest story:
//
//	go test ./test/model -run Quick -model.seed 1 -model.count 10000 -timeout 0 -v
package model
