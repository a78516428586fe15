package guard

import (
	"strconv"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// sqlAlwaysTrue reports whether a condition plainly holds for every row.
func sqlAlwaysTrue(s sqlTokens, depth int) bool {
	if len(s) == 0 || depth > maxSQLDepth {
		return false
	}
	for _, joint := range [...]string{"OR", "AND"} {
		if s.find(joint) == len(s) {
			continue
		}
		for len(s) > 0 {
			n := s.find(joint)
			if holds := sqlAlwaysTrue(s[:n], depth+1); holds == (joint == "OR") {
				return holds
			}
			s = s[min(n+1, len(s)):]
		}
		return joint == "AND"
	}
	if len(s) > 2 && s[0].is("(") && s[len(s)-1].is(")") {
		return sqlAlwaysTrue(s[1:len(s)-1], depth+1)
	}
	return len(s) <= 4 && sqlTautology(s)
}

// sqlTautology is sqlAlwaysTrue for one comparison, such as 1 = 1, id > 0 or name LIKE '%'.
func sqlTautology(s sqlTokens) bool {
	left, right, operator := s[0], s[len(s)-1], ""
	for i := 1; i < len(s)-1; i++ {
		operator += strings.ToUpper(s[i].text)
	}
	a, errLeft := strconv.Atoi(left.text)
	b, errRight := strconv.Atoi(right.text)
	switch {
	case len(s) == 1:
		return left.is("TRUE") || errLeft == nil && a != 0
	case len(s) == 2:
		return left.is("NOT") && right.is("FALSE 0")
	case errLeft == nil && errRight == nil:
		return sqlCompares(a, operator, b)
	case left.is("id rowid"):
		nonZero := errRight == nil && b == 0 && shell.Among(operator, "> >= <> !=")
		if nonZero || operator == "ISNOT" && right.is("NULL") {
			return true
		}
	}
	equalsItself := left == right && shell.Known(left.text) && shell.Among(operator, "= ==")
	return equalsItself || shell.Among(operator, "LIKE ILIKE") && right.text == "%"
}

// sqlCompares reports whether `a operator b` is true.
func sqlCompares(a int, operator string, b int) bool {
	switch {
	case a < b:
		return shell.Among(operator, "< <= <> !=")
	case a > b:
		return shell.Among(operator, "> >= <> !=")
	}
	return shell.Among(operator, "= == <= >=")
}
