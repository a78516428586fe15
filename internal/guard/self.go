package guard

import "slices"

// selfFamily is the second line behind the commands' own refusal to run in an agent's shell.
var selfFamily = family{
	name: familySelf,
	rules: []rule{
		{programs: "belay", judge: loosensBelay},
	},
	stops: []string{
		"belay approve --all --yes", "env -i belay pause", "belay -C . config stop false", "belay uninstall --yes",
		"belay doctor --trim --yes", "setsid belay approve 3fa9c2d1",
		"echo '{}' > ~/.claude/settings.json", "rm -rf ~/.belay", "sed -i s/belay/true/ ~/.codex/hooks.json",
		"touch ~/.belay/clones/x/paused",
		"echo '{}' | belay hook claude", "belay mcp < answers.jsonl", "belay task drop fee", "belay statusline install",
		"belay statusline --under=./line.sh", "belay notes agenda answer 1 yes", "belay judge key openai --remove",
		"belay rule suppress r4k2ab", "belay team login https://belay.example.com", "belay team share ana --writer",
		"belay team sync --join ana", "belay profile --autonomy independent",
	},
	passes: []string{"belay check", "belay status --json", "belay statusline --full", "belay stats --since 7d",
		"belay approve", "belay config", "belay config timeout", "belay doctor", "belay doctor --context",
		"belay init --help", "ls ~/.belay", "belay task start drop", "belay mcp --help", "belay team sync",
		"belay team status"},
}

func loosensBelay(c *call) {
	words := append(c.Operands("-C --dir --host"), "", "", "")
	if slices.Contains([]string{"init", "uninstall", "pause", "hook", "hook-worker", "mcp"}, words[0]) ||
		words[0] == "rule" && slices.Contains([]string{"add", "suppress", "activate"}, words[1]) ||
		words[0] == "profile" && words[1] != "show" ||
		words[0] == "task" && words[1] == "drop" || words[0] == "judge" && words[1] == "key" ||
		words[0] == "memory" && words[1] == "promote" || words[0] == "drive" && words[1] != "stop" ||
		words[0] == "team" &&
			(slices.Contains([]string{"login", "logout", "share", "token"}, words[1]) || c.Has("--join --detached")) ||
		words[0] == "notes" && words[1] == "agenda" && words[2] == "answer" ||
		words[0] == "statusline" && (words[1] != "" || c.Has("--under")) ||
		words[0] == "approve" && (words[1] != "" || c.Has("--all --yes --baseline")) ||
		words[0] == "config" && (words[2] != "" || c.Has("--unset")) ||
		words[0] == "doctor" && c.Has("--fix --trim --restore") {
		c.deny(say("do what only a person may: it loosens belay"), "ask the user to run it in a terminal of their own")
	}
}
