package setup

import (
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/notes"
)

func notesProblems(place project.Place) (problems []Problem) {
	for _, p := range notes.Open(place).Problems() {
		problems = append(problems, Problem{Warning, p.What, p.Fix})
	}
	return problems
}
