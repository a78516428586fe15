package overview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/project/approval"
)

func TestRowsNameEachFindingOnceAndEachGapsCause(t *testing.T) {
	hash := approval.Hash("edit")
	s := Status{
		Last: &verdict.Result{Findings: []verdict.Finding{
			{Kind: verdict.Unrun, Test: "TestFee", Message: "TestFee did not run on the base.\nmore"},
			{Kind: verdict.Rewritten, Test: "TestTax", Hash: hash},
		}},
		Waiting: []approval.Item{{ID: approval.ID(hash), Kind: string(verdict.Rewritten), Title: "TestTax"}},
	}
	if said := fmt.Sprint(s.Rows()); strings.Count(said, "TestTax") != 1 ||
		!strings.Contains(said, "did not run on the base") {
		t.Error(said)
	}
}
