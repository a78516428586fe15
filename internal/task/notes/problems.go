package notes

import "fmt"

// A Problem is a fault in the notes, as a merge or an edit by hand can leave one.
type Problem struct{ What, Fix string }

// Problems checks the notes.
func (b *Book) Problems() (problems []Problem) {
	add := func(fix, format string, args ...any) {
		problems = append(problems, Problem{fmt.Sprintf(format, args...), fix})
	}
	decisions, _ := b.Decisions() // each file is read again below, for its own error
	terms, _ := b.Terms()
	files := []string{GlossaryFile, AgendaFile}
	for _, folder := range []string{DecisionFolder, MapFolder} {
		listed, err := b.list(folder)
		files = append(files, listed...)
		if err != nil {
			add("make it a folder that can be read", "%v", err)
		}
	}
	for _, file := range files {
		content, err := b.read(file)
		if err == nil {
			err = unmerged(file, content)
		}
		if err != nil {
			add("correct that file", "%v", err)
		}
	}
	first := map[string]int{}
	for _, t := range terms {
		if line, ok := first[fold(t.Name)]; ok {
			add("keep one definition", "the term %s is defined twice, in %s at lines %d and %d", t.Name, GlossaryFile,
				line, t.Line)
		} else {
			first[fold(t.Name)] = t.Line
		}
	}
	for _, d := range decisions {
		if d.Successor != "" && named(decisions, d.Successor) == nil {
			add("add that decision, or name another: belay notes decision retire "+d.ID+" --successor ID",
				"%s names the successor %s, which does not exist", d.File, d.Successor)
		}
	}
	return problems
}
