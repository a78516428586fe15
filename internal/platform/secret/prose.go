package secret

import (
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// A vocabulary holds the words by which people hand over a secret, in lower case.
type vocabulary struct {
	passwords, keys []string
	// Before a key's label, these say that it is a credential, or that it is none.
	private, public []string
	// Between a label and its value, verbs join the two and fillers mean nothing.
	verbs, fillers []string
	// copulas end a Korean sentence that states a value.
	copulas []string
}

var spoken = sync.OnceValue(func() vocabulary {
	list := func(words string) (all []string) {
		for word := range strings.FieldsSeq(words) {
			all = append(all, word)
			if apart := norm.NFD.String(word); apart != word { // as macOS may spell Hangul
				all = append(all, apart)
			}
		}
		return all
	}
	return vocabulary{
		passwords: list("password passwd passphrase passcode pwd pw pin 비밀번호 비번 패스워드 패스프레이즈 암호 핀번호"),
		keys:      list("key token secret credentials credential 키 토큰 시크릿"),
		private: list("api access secret private auth bearer refresh client app license licence signing encryption master " +
			"service admin bot webhook " +
			"액세스 엑세스 접근 시크릿 비밀 개인 인증 리프레시 클라이언트 앱 라이선스 라이센스 서명 암호화 마스터 서비스 관리자 봇"),
		public: list("public publishable cache primary foreign sort partition idempotency page next continuation csrf " +
			"host gpg 공개 캐시 기본 외래 정렬 페이지"),
		verbs: list("is was are 's ’s be to as 은 는 이 가 을 를 도"),
		fillers: list("now still just currently always simply will should has been set changed reset value 값 이제 지금 현재 그냥 " +
			"바로 아마 일단 전부 모두"),
		copulas: list("입니 이다 이야 이에 이고 이며 이니 이었 인데 예요 에요 였 임 야 다 요 고 으로 로"),
	}
})

// findSpoken finds secrets as people write them down, in English or Korean: a
// label, a few joining words and a value that is no ordinary word.
func findSpoken(s string) (found []Match) {
	if (dotted | base64).all(s) {
		return nil // one word, such as a variable's value
	}
	folded := []byte(s)
	for i, b := range folded {
		if upper.has(b) {
			folded[i] = b | 0x20
		}
	}
	p := prose{vocabulary: spoken(), text: s, folded: string(folded)}
	for r, labels := range [...][]string{vague: p.keys, password: p.passwords} {
		for _, label := range labels {
			for at := index(p.folded, label, 0); at >= 0; at = index(p.folded, label, at) {
				m, ok := p.after(at, at+len(label), role(r))
				if ok {
					found = append(found, m)
				}
				at = max(at+len(label), m.End-len("passphrase")) // so that a long word is read once
			}
		}
	}
	return found
}

type prose struct {
	vocabulary
	text, folded string
}

// A link is how a value is joined to its label, the loosest first.
type link uint8

const (
	adjacent link = iota // "password X", or `password: X`, which may be code
	signed               // "비밀번호: X"
	stated               // "the password is X"
)

// after reads the value that follows the label at text[from:to], and reports whether
// it is a secret. The Match is set whenever a value was read, so that the caller can skip it.
func (p prose) after(from, to int, r role) (Match, bool) {
	english := letter.has(p.text[from])
	before := strings.TrimRight(p.folded[max(0, from-40):from], " _-")
	switch {
	case english && word.has(byteAt(p.text, to)):
		return Match{}, false
	case r == vague && hasSuffix(before, p.public):
		return Match{}, false
	case r == vague && hasSuffix(before, p.private):
		r = credential
	case english && to-from < 5 && letter.has(byteAt(p.text, from-1)): // monkey, spin
		return Match{}, false
	}
	at, how, sign := p.join(to)
	if at == to && english {
		return Match{}, false
	}
	v := readSpoken(p.text, at)
	m := Match{r.kind(), v.start, v.start + len(v.text)}
	v.ends = p.endsSentence(v.end)
	// `name = value` and `"name": value` are code, which is left to findAssignments.
	isName := english && (r != credential || byteAt(p.text, from-1) != ' ') &&
		!letter.has(byteAt(p.text, blank.skip(p.text, to)))
	if isName && how == signed && byteAt(p.text, v.end) < 0x80 {
		if sign == '=' || isQuote(p.text[to]) {
			return m, false
		}
		how = adjacent
	}
	// "key" may be a map's key, and "pin" may pin a version.
	label := p.folded[from:to]
	mapKey := label == "key" && r == vague && how != stated
	if mapKey || label == "pin" && !digit.all(v.text) {
		return m, false
	}
	return m, v.isSecret(r, how)
}

// join passes over what stands between a label's end and its value.
func (p prose) join(at int) (value int, how link, sign byte) {
	s := p.folded[:min(len(p.folded), at+160)]
	if isQuote(byteAt(s, at)) && !strings.HasPrefix(s[at:], "'s ") {
		at++
	}
	for range 10 {
		at = blank.skip(s, at)
		rest := s[at:]
		if n := wordAt(rest, p.verbs); n > 0 {
			at, how = at+n, stated
		} else if n := wordAt(rest, p.fillers); n > 0 {
			at += n
		} else if n := wordAt(rest, []string{"=>", "->", ":", "=", "：", "→", "- ", "— ", "| "}); n > 0 {
			at, how, sign = at+n, max(how, signed), rest[0]
			if next := strings.TrimLeft(s[at:], " \r"); strings.HasPrefix(next, "\n") {
				at, how = len(s)-len(next)+1, adjacent
			}
		} else if n := aside(rest, how); n > 0 {
			at += n
		} else {
			break
		}
	}
	return at, how, sign
}

// aside returns the length of what may come before a value and is no part of it:
// bold type, "(staging)", "for the admin user", or the "admin / " of a login.
func aside(s string, how link) int {
	line, _, _ := strings.Cut(s, "\n")
	switch name := dotted.skip(line, 0); {
	case strings.HasPrefix(line, "**"):
		return len("**")
	case how != adjacent:
		if name > 0 && strings.HasPrefix(line[name:], " / ") {
			return name + len(" / ")
		}
	case strings.HasPrefix(line, "("):
		return strings.IndexByte(line, ')') + 1
	case wordAt(line, []string{"for", "of", "on", "in", "at"}) > 0:
		for at, words := name, 0; at < len(line) && words < 6; words++ {
			at = blank.until(line, blank.skip(line, at))
			if strings.IndexByte(".,;?!", line[at-1]) >= 0 {
				break
			} else if line[at-1] == ':' {
				return at - 1
			} else if wordAt(line[blank.skip(line, at):], []string{"is", "was", "to"}) > 0 {
				return at
			}
		}
	}
	return 0
}

func (p prose) endsSentence(at int) bool {
	rest := p.folded[blank.skip(p.folded, at):]
	return rest == "" || strings.IndexByte(".,;!)|\r\n", rest[0]) >= 0 || wordAt(rest, p.copulas) > 0
}

// wordAt returns the length of the word of a list that s begins with, or 0. An
// English word must end there, while a Korean one may be followed by an ending.
func wordAt(s string, words []string) (longest int) {
	for _, w := range words {
		if strings.HasPrefix(s, w) && (!letter.has(w[len(w)-1]) || strings.IndexByte(" \t:", byteAt(s, len(w))) >= 0) {
			longest = max(longest, len(w))
		}
	}
	return longest
}

func hasSuffix(s string, suffixes []string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
