package lifecycle

import (
	"fmt"
	"os"
	"strconv"

	"github.com/belay/belay/internal/task"
)

// looseStep is how many loose tasks, those without a parent, make a list hard to survey.
const looseStep = 8

// Grouping asks an agent to propose parents for the loose tasks: when there are
// eight, and again only for each eight more. Otherwise it is empty.
func (d *Desk) Grouping(b *task.Board) string {
	loose, mark := len(b.Loose()), d.Project.Path("grouping")
	data, _ := os.ReadFile(mark)
	asked, _ := strconv.Atoi(string(data))
	if loose < asked && loose <= looseStep/2 { // the list has been worked off
		_ = os.Remove(mark)
	}
	if loose < asked+looseStep || os.WriteFile(mark, []byte(strconv.Itoa(loose)), 0o600) != nil {
		return ""
	}
	return fmt.Sprintf("%d open tasks have no parent. When it does not interrupt the user's request, offer once to "+
		"group those that share a goal, as the belay-plan skill describes.", loose)
}
