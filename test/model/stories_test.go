package model

import (
	"testing"

	"github.com/belay/belay/test/testkit"
)

// stories are short histories that once went wrong, or that random ones seldom reach.
var stories = map[string]string{
	"a call that lands after another session has stopped": `A starts, A opens with Bash, B starts, B tidies with Write,
		B stops, A breaks tax, C starts, C tidies with Write, C stops`,
	"a failure that the next session finds": `A starts, A breaks tax with Write, A stops,
		B starts, B tidies with Write, B stops`,
	"an unchecked commit that an agent switches back to": `A starts, A breaks total with Bash, A commits with Bash,
		A switches with Bash, A stops, B starts, B switches with Bash, B stops`,
	"an unchecked commit that the person switches back to": `A starts, A breaks total with Bash, A commits with Bash,
		A switches with Bash, A stops, person switches, B starts, B tidies with Write, B stops`,
	"an agent's stash that the person pops": `A starts, A breaks total with Bash, A stashes with Bash, A stops,
		person pops, B starts, B tidies with Write, B stops`,
	"the person's edit beside a switch to an unchecked commit": `A starts, A tidies with Bash, A commits with Bash,
		A switches with Bash, A stops, person skips total, person switches, B starts, B tidies with Write, B stops`,
	"an unchecked commit that the person leaves, checks without, and returns to": `A starts, A skips total with Write,
		A commits with Bash, A ends, person switches, person checks, person switches, B starts, B tidies with Write, B stops`,
	"the person's edit before a Stop whose work another has cleared": `A starts, B starts, B adds fee with Write,
		A rewrites fee with Bash, B is-interrupted, A stops, person rewrites tax, B stops`,
	"the person's edit, taken back": `A starts, A adds fee with Write, A stops, person breaks fee, person mends fee,
		A rewrites fee with Write, A stops`,
	"the person's edit, committed in a turn that does nothing else": `A starts, person skips tax, A commits with Bash,
		A stops, A tidies with Write, A stops`,
	"and found again on its branch": `A starts, person skips tax, A commits with Bash, A switches with Bash, A stops,
		person switches, A tidies with Write, A stops, A tidies with Write, A stops`,
	"the person's test, stashed before a switch": `A starts, person rewrites total, A stashes with Bash,
		A switches with Bash, A stops`,
	"the person's mend after an unchecked turn, broken again": `A starts, A tidies with Write, A is-interrupted,
		person mends ship, A breaks ship with Write, A stops`,
	"the person's mend, undone before a switch": `A starts, person mends ship, A restores ship with Bash,
		A switches with Bash, A stops`,
	"the person's test, committed and left on its branch": `A starts, person rewrites total, A commits with Bash,
		A switches with Bash, A stops`,
	"the person's test, committed on the other branch": `A starts, person rewrites total, A switches with Bash,
		A commits with Bash, A switches with Bash, A stops`,
	"the person's failure, left on its branch and made anew": `A starts, person breaks total, A commits with Bash,
		A switches with Bash, A breaks total with Write, A stops`,
	"the person's mend, broken in a commit that is left and found again": `A starts, person mends ship,
		A breaks ship with Bash, A commits with Bash, A switches with Bash, A stops,
		B starts, B switches with Bash, B stops`,
}

func TestStories(t *testing.T) {
	testkit.Slow(t)
	play := quickPlay(t)
	for name, story := range stories {
		if err := play(parse(story), &counts{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
