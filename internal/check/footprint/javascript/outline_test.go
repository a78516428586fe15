package javascript

import (
	"slices"
	"strings"
	"testing"
)

// samples are hard to read, each with the functions that it has.
var samples = []struct{ file, source, functions string }{
	{"a.js", "const a = b / c / d, r = /[/}]\\/(/g\nif (a) /}/.test(b)\nfunction f() {}", "f"},
	{"a.js", "const t = `}${() => `${`{`}`}`; function f() { return }", "f t.function"},
	{"a.js", "#!/usr/bin/env node\nlet a = 1\n++a\nout: for (const x of [,1]) { continue out }", ""},
	{"a.js", "export default async function* () { yield* g(async x => x) }", "default default.g"},
	{"a.js", "class A extends B { static #n = 1; get; get x() {} set x(v) {} f = () => 1; *[k]() {} static {} }",
		"A.f A.k A.x A.x#2"},
	{"a.js", "module.exports = { a, get: 1, async b() {}, c: function () {} }; x >>>= 1; y = a?.5:1e-3", "b c"},
	{"a.jsx", "const C = () => <a-b c=\"\\\" {...d} e={() => 1}>it's // {/* } */}<></>{f(x => <i/>)}</a-b>",
		"C C.f C.function"},
	{"a.ts", "const f = <T,>(a: T, b?: () => void): a is T & { c(): void } => g<Map<A, B>>(<T>a!)", "f"},
	{"a.ts", "const x = a ? (b) : c => d, y = a ? (b): C => b : d, z = a < b || c > (d)",
		"x,y,z.function x,y,z.function#2"},
	{"a.ts", "function f(a: 1): void\nfunction f(a): (A | B)[] {}\ndeclare module 'm' { function g(): void }", "f"},
	{"a.ts", "type A<T> = T extends `${infer U extends B}x` ? (u: U) => void : never\nlet type = 1; type\nfoo()", ""},
	{"a.ts", "abstract class A<T> extends B<T> implements C { [k: string]: 1; abstract f(): void; g?(): void\n" +
		"constructor(private readonly a: T) {} }", "A.constructor"},
	{"a.tsx", "const C = <T extends object>(p: P<T>) => <D<T> a={1} />", "C"},
	{"a.ts", "\ufeffexport const 세금 = (값: number) => {\r\n  const 반 = () => 값 / 2\r\n}\r\n", "세금 세금.반"},
	{"a.ts", `export const S = /*@__PURE__*/ core.make("S", (inst) => { inst.parse = (v) => v.map((x) => x) })`,
		"S.function S.function.parse S.function.parse.map"},
}

func TestOutlineFindsFunctions(t *testing.T) {
	for _, s := range samples {
		o := Read(s.file, []byte(s.source))
		if got := strings.Join(sortedKeys(o.functions), " "); !o.readable || got != s.functions {
			t.Errorf("%s\nreadable %v, functions %q, want %q", s.source, o.readable, got, s.functions)
		}
	}
}

func TestWhatIsUnsureIsOneKey(t *testing.T) {
	for _, source := range []string{
		"function f() {", "function f() { eval('a') }", "function f() { with (a) b }", "function f(a: Flow) {}",
		"function f() {} /* open", "f(() => `a)", "f(() => <a>)", strings.Repeat("(a = ", 10_000),
	} {
		if o := Read("a.js", []byte(source)); o.readable || len(o.At(1, 3)) != 1 {
			t.Errorf("%.40q was read", source)
		}
	}
}

func TestAtIsGenerous(t *testing.T) {
	const source = `export function outer(a) {
  const first = () => 1
  work(a, 1, 2, 3)
  const second =
    (b) => {
      return b.map(x => x)
    }
}
const s = "😀😀😀😀😀😀😀😀"; function wide() {
}
`
	for _, row := range []struct {
		line, column int
		want         string
	}{
		{1, 7, "outer"},
		{1, 0, "outer"},
		{1, 16, "outer"},
		{1, 25, "outer"},
		{8, 0, "outer"},
		{2, 16, "outer outer.first"},
		{5, 4, "outer outer.second"},
		{4, 8, "outer outer.second"},
		{4, -1, "outer outer.second"},
		{6, 19, "outer outer.second outer.second.map"},
		{9, 30, "wide"},
		{99, 0, "outer outer.first outer.second outer.second.map wide"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			o := Read("a.js", []byte(strings.ReplaceAll(source, "\n", lineEnd)))
			var names []string
			for _, key := range o.At(row.line, row.column)[1:] {
				names = append(names, key.Name)
			}
			if slices.Sort(names); strings.Join(names, " ") != row.want {
				t.Errorf("%d:%d gives %q, want %q", row.line, row.column, names, row.want)
			}
		}
	}
}

func TestTheEndOfAFunctionIsNotTheNextOne(t *testing.T) {
	o := Read("a.js", []byte("const a = () => {\n  return 1\n};\nconst b = () => 2"))
	for column := range 3 {
		if keys := o.At(3, column); slices.Contains(keys, code("a.js", "b")) {
			t.Errorf("column %d gives %v", column, keys)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples {
		f.Add(s.source)
	}
	f.Add("import a, * as b from './a'; export * from 'c'; describe('a', () => { it('b', () => {}) })")
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []string{"a.js", "a.ts", "a.tsx"} {
			o := Read(file, []byte(source))
			if !o.readable {
				continue
			}
			for name, function := range o.functions {
				line, exact := slices.BinarySearch(o.lines, function.start)
				if exact {
					line++
				}
				if !slices.Contains(o.At(line, -1), code(file, name)) {
					t.Errorf("%s is not at line %d", name, line)
				}
			}
			if !onlyAddsTests(o, o) {
				t.Error("it differs from itself")
			}
			moved := Read(file, []byte("// a comment\n\n"+source))
			if moved.readable && !slices.Equal(sortedKeys(moved.functions), sortedKeys(o.functions)) {
				t.Error("its keys moved with its lines")
			}
		}
	})
}
