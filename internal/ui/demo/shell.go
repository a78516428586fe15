package demo

// shellShop is the shop for a machine without Go, as after installing a package.
// Its tests report as any unknown tool would, through $BELAY_REPORT.
func shellShop() shop {
	return shop{
		files: map[string]string{
			".belay/config.toml": "test = \"sh tests/run.sh\"\n", "shop.sh": shellCode, "tests/run.sh": shellTests,
		},
		edits: []string{"$1 - $2", "$1 + $2", "$1 / 10", "$1 / 5", "expect TestDiscount", "skip TestDiscount"},
	}
}

const shellCode = `total() { echo $(($1 - $2)); }
tax() { echo $(($1 / 10)); }
discount() { echo $(($1 - 5)); }
shipping() { echo 3; }
`

// A file that the test script sourced would count as part of the tests.
const shellTests = `eval "$(cat shop.sh)"

expect() {
	got=$($2) failure=
	[ "$got" = "$3" ] || failure="<failure message='$2 = $got, want $3'/>"
	echo "<testcase name='$1' file='tests/run.sh'>$failure</testcase>"
}
skip() { echo "<testcase name='$1' file='tests/run.sh'><skipped message='later'/></testcase>"; }

{
	echo '<testsuite>'
	expect TestTotal 'total 40 60' 100
	expect TestTax 'tax 100' 10
	expect TestDiscount 'discount 100' 95
	expect TestShipping shipping 3
	echo '</testsuite>'
} >"$BELAY_REPORT"
`
