package secret

import (
	"strings"
	"sync"
)

// format is a token that its issuer marks with a prefix.
type format struct {
	kind     string
	prefixes string // separated by spaces
	body     class
	min, max int  // length of the body
	vague    bool // ordinary names start like this too, so the body must look random
}

// The first prefix that fits decides, so "sk-ant-" must come before "sk-".
var formats = [...]format{
	{"AWS access key", "AKIA ASIA ABIA ACCA", upper | digit, 16, 16, false},
	{"AWS Bedrock key", "ABSK", base64, 100, 400, true},
	{"Google API key", "AIza", urlSafe, 35, 35, false},
	{"Google OAuth secret", "GOCSPX-", urlSafe, 24, 40, false},
	{"Google access token", "ya29.", dotted, 30, 4096, false},
	{"Alibaba Cloud key", "LTAI", alnum, 16, 24, true},
	{"DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", alnum, 64, 64, false},
	{"Heroku key", "HRKU-", urlSafe, 36, 100, false},
	{"Fly.io token", "fo1_ fm2_", base64 | urlSafe, 40, 4096, true},
	{"Netlify token", "nfp_", alnum, 36, 60, false},
	{"Supabase key", "sbp_ sb_secret_", urlSafe, 30, 80, true},
	{"PlanetScale token", "pscale_tkn_ pscale_pw_", urlSafe, 32, 80, false},
	{"Databricks token", "dapi", lower | digit, 32, 32, true},
	{"Vault token", "hvs. hvb.", urlSafe, 24, 400, true},
	{"Doppler token", "dp.pt. dp.st. dp.sa.", dotted, 40, 100, true},
	{"Pulumi token", "pul-", lower | digit, 40, 40, true},
	{"Tailscale key", "tskey-", urlSafe, 24, 100, true},
	{"age key", "AGE-SECRET-KEY-1", upper | digit, 58, 58, false},

	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", alnum, 30, 255, false},
	{"GitHub token", "github_pat_", word, 50, 255, false},
	{"GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas-", dotted, 20, 200, false},
	{"Atlassian token", "ATATT3 ATCTT3", base64 | urlSafe, 50, 400, false},
	{"Linear key", "lin_api_", alnum, 40, 40, false},
	{"Notion token", "ntn_", alnum, 40, 60, false},
	{"Sentry token", "sntrys_ sntryu_", base64 | word, 60, 600, false},
	{"Grafana token", "glsa_ glc_", base64 | word, 32, 600, true},
	{"Postman key", "PMAK-", urlSafe, 59, 59, false},

	{"Anthropic key", "sk-ant-", urlSafe, 24, 300, false},
	{"OpenAI key", "sk-proj- sk-svcacct- sk-admin-", urlSafe, 24, 300, false},
	{"OpenRouter key", "sk-or-v1-", alnum, 64, 64, false},
	{"API key", "sk-", alnum, 24, 200, true},
	{"Hugging Face token", "hf_", alnum, 34, 40, true},
	{"Groq key", "gsk_", alnum, 48, 60, false},
	{"xAI key", "xai-", alnum, 60, 100, false},
	{"Perplexity key", "pplx-", alnum, 40, 60, false},
	{"Replicate token", "r8_", alnum, 37, 40, true},

	{"Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_", alnum, 20, 250, false},
	{"Stripe webhook secret", "whsec_", base64, 24, 100, false},
	{"Square token", "sq0atp- sq0csp-", urlSafe, 22, 60, false},
	{"Shopify token", "shpat_ shpss_ shpca_ shppa_", alnum, 32, 32, false},

	{"Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", urlSafe, 20, 300, false},
	{"SendGrid key", "SG.", dotted, 66, 66, true},
	{"Brevo key", "xkeysib-", urlSafe, 64, 100, false},

	{"npm token", "npm_", alnum, 36, 36, false},
	{"PyPI token", "pypi-AgE", urlSafe, 50, 2000, false},
	{"RubyGems key", "rubygems_", lower | digit, 48, 48, false},
	{"crates.io token", "cio", alnum, 32, 32, true},
	{"NuGet key", "oy2", lower | digit, 43, 43, true},
	{"Docker token", "dckr_pat_ dckr_oat_", urlSafe, 24, 60, false},
	{"JFrog key", "AKCp", alnum, 69, 69, false},

	{jwt, "eyJ", dotted, 40, 16384, false},
}

const (
	jwt            = "JSON web token"
	minTokenLength = 20 // no token has fewer bytes, and no prefix more
)

type prefix struct {
	text string
	*format
}

// prefixIndex holds the prefixes by first byte, with a filter on the second.
type prefixIndex struct {
	byFirst [128][]prefix
	second  [128]uint64
}

var prefixes = sync.OnceValue(func() *prefixIndex {
	var x prefixIndex
	for i := range formats {
		for p := range strings.FieldsSeq(formats[i].prefixes) {
			x.byFirst[p[0]] = append(x.byFirst[p[0]], prefix{p, &formats[i]})
			x.second[p[0]] |= 1 << (p[1] % 64)
		}
	}
	return &x
})

// findTokens looks only inside words long enough to hold a token. It probes one byte
// in every minTokenLength, which hits each such word, so most text is never read.
func findTokens(s string) []Match {
	var found []Match
	for probe := minTokenLength - 1; probe < len(s); probe += minTokenLength {
		start := dotted.back(s, probe+1)
		if probe+1-start < minTokenLength {
			probe = start - 1
			continue
		}
		x, end := prefixes(), dotted.skip(s, probe)
		at := start
		for next := start + escapeLength(s, start); at+minTokenLength <= end; {
			m := x.tokenAt(s, at)
			if m.Kind != "" {
				found = append(found, m)
			}
			at = max(m.End, at)
			if at < next {
				at = next
			} else {
				at = alnum.skip(s, at) + 1
			}
		}
		probe = max(at, end+1) - 1
		if at > end+1 { // a base64 body ran on into later words
			probe = dotted.skip(s, probe)
		}
	}
	return found
}

// escapeLength counts the bytes at the start of a word that belong to an
// escape before it: \n, %3D, or a colour code.
func escapeLength(s string, start int) int {
	switch byteAt(s, start-1) {
	case '\\':
		return 1
	case '%':
		return 2
	case '[', ';':
		if end := digit.skip(s, start); byteAt(s, end) == 'm' {
			return end + 1 - start
		}
	}
	return 0
}

// tokenAt returns the token at s[at:]. If there is none, Kind is empty and End
// tells how far the text was read.
func (x *prefixIndex) tokenAt(s string, at int) Match {
	if x.second[s[at]]&(1<<(s[at+1]%64)) == 0 {
		return Match{}
	}
	for _, p := range x.byFirst[s[at]] {
		if p.text[len(p.text)-1] != s[at+len(p.text)-1] || !strings.HasPrefix(s[at:], p.text) {
			continue
		}
		from := at + len(p.text)
		end := p.body.skip(s, from)
		body := strings.TrimRight(s[from:end], ".")
		if alnum.has(byteAt(s, end)) || !p.accepts(body) {
			return Match{End: end}
		}
		return Match{p.kind, at, from + len(body)}
	}
	return Match{}
}

func (f *format) accepts(body string) bool {
	if len(body) < f.min || len(body) > f.max {
		return false
	}
	if f.kind == jwt {
		// Only the signature is checked for sample words, since a payload can hold any text.
		// A token without a signature grants nothing.
		parts := strings.SplitN(body, ".", 3)
		return len(parts) == 3 && strings.HasPrefix(parts[1], "ey") && len(parts[2]) >= 16 && !isSample(parts[2])
	}
	generated := digit.any(body) || upper.any(body) // unlike "sk-ant-key-goes-in-this-field"
	return generated && (!f.vague || looksRandom(body)) && !isSample(body)
}
