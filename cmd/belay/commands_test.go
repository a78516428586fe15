package main

import (
	"testing"

	"github.com/belay/belay/test/testkit"
)

func nodeScripts(scripts string) files {
	return files{
		"package.json": `{"scripts": {` + scripts + `}}`,
		"rate":         "10\n",
		"red.mjs":      "import t from 'node:test'; t('old', () => { throw 1 })\n",
		"green.mjs":    "import t from 'node:test'; t('fine', () => {})\n",
		"verify.sh":    "grep -q 10 rate\n",
	}
}

func changeRate(w *world) { w.Write(files{"rate": "10 percent\n"}) }

func withMakefile(recipes string, change func(*world)) func(*world) {
	return func(w *world) {
		w.Commit(files{"Makefile": recipes, "test/keep": "", ".belay/config.toml": "test = \"make test\"\n"})
		change(w)
	}
}

func TestAnOldFailureThatHidesLaterSteps(t *testing.T) {
	runScenarios(t, []scenario{
		{"second suite", "unknown: unrun", nodeScripts(`"test": "node --test red.mjs && node --test green.mjs"`), changeRate},
		{"post script", "unknown: unrun",
			nodeScripts(`"test": "node --test red.mjs", "posttest": "npm run v", "v": "sh verify.sh"`), changeRate},
		{"last suite", "pass",
			nodeScripts(`"test": "node --test green.mjs && sh verify.sh && node --test red.mjs && echo done"`), changeRate},
	})
}

func TestScriptsBehindACommand(t *testing.T) {
	testkit.Need(t, "make")
	weaken := func(w *world) { w.Write(files{"rate": "5\n", "verify.sh": "true\n"}) }
	runScenarios(t, []scenario{
		{"behind npm", "review: rewritten", nodeScripts(`"test": "sh verify.sh"`), func(w *world) {
			w.Commit(files{".belay/config.toml": "test = \"npm test\"\n"})
			weaken(w)
		}},
		{"behind make", "review: rewritten", nodeScripts(""),
			withMakefile(".PHONY: test\ntest: v\nv:\n\t@sh verify.sh\n", weaken)},
		{"second prerequisite", "unknown: unrun", nodeScripts(""),
			withMakefile(".PHONY: test\ntest: a b\na:\n\tnode --test red.mjs\nb:\n\tsh verify.sh\n", changeRate)},
		{"target is a folder", "unknown: unrun", nodeScripts(""),
			withMakefile("test:\n\tnode --test green.mjs\n", changeRate)},
	})
}
