package runner

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func TestRSpecDetection(t *testing.T) {
	wantDetected(t, testkit.Files{"a/Gemfile": `gem "rspec"`, "a/spec/m/x_spec.rb": "", "b/spec/y_spec.rb": "",
		"c/Gemfile": `gem "minitest"`, "c/spec/z_spec.rb": ""},
		"a:rspec: bundle exec rspec", "b:rspec: rspec")
}

func TestRSpec(t *testing.T) {
	p := newToolProject(t, testkit.Files{
		"app/Gemfile":             "gem \"rspec\"\n",
		"app/.rspec":              "--require spec_helper\n--format documentation\n",
		"app/Makefile":            "test:\n\trspec spec/a_spec.rb\n\trspec spec/b_spec.rb\n",
		"app/spec/spec_helper.rb": "",
		"app/spec/a_spec.rb": "RSpec.describe '합' do\n  it('adds') { }\n  xit('later') { }\n" +
			"  it { is_expected.to be_a Object }\n  it { is_expected.not_to equal Object.new }\nend\n",
		"app/spec/b_spec.rb": "RSpec.describe 'B' do\n  it 'fails' do\n    expect(1).to eq 2\n  end\n" +
			"  it('ends') { }\nend\n",
	}, "rspec", "bundle", "make")
	passing := []string{"passed spec/a_spec.rb | 합 adds", "skipped spec/a_spec.rb | 합 later",
		"passed spec/a_spec.rb | 합 is expected to be a kind of Object",
		"passed spec/a_spec.rb | 합 is expected not to equal #<Object>"}
	const failure = "failed spec/b_spec.rb | B fails @app/spec/b_spec.rb:3"
	want := append([]string{failure, "passed spec/b_spec.rb | B ends"}, passing...)
	res := p.run("")
	p.want(res, want...)
	if !strings.Contains(res.Output, "  adds\n") {
		t.Errorf("the project's formatter is gone:\n%s", res.Output)
	}
	p.want(p.run("make test"), want...)
	p.wantRerun(res, "B fails", "expected: 2")
	p.want(p.run("rspec --fail-fast spec/b_spec.rb"), failure, "cut")

	p.Edit("app/spec/b_spec.rb", "expect(1).to eq 2", "exit!(0)")
	p.want(p.run(""), "cut")
	p.Write(testkit.Files{"app/spec/b_spec.rb": "\nNope.new\n"})
	p.want(p.run(""), "broken spec/b_spec.rb @app/spec/b_spec.rb:2", "cut")
	p.Write(testkit.Files{"app/spec/spec_helper.rb": "Missing.new\n"})
	if res := p.run(""); len(res.Broken) == 0 || !strings.Contains(res.Broken[0].Message, "Missing") {
		t.Errorf("a helper that does not load gave %+v", res)
	}
	p.Write(testkit.Files{"app/Gemfile": "gem \"rspec\"\ngem \"absent\"\n"})
	if res := p.run(""); !strings.Contains(res.Unrunnable, "bundle install") {
		t.Errorf("a missing gem gave %+v", res)
	}
}
