package secret

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestSecretsInSentences(t *testing.T) {
	r := seeded()
	chosen, hex := "Tr0ub4dor"+"3xyz", "9f8a7b6c5d4e3f2a"+"1b0c9d8e7f6a5b4c"
	for _, c := range []struct{ sentences, values []string }{
		{[]string{
			"비밀번호: §", "비밀번호 : §", "비밀번호：§", "비밀번호=§", "DB 비번은 § 이야", "DB비번은§이고 포트는 5432", "비밀번호는 §입니다.", "패스워드를 §로 바꿨어",
			"암호는 '§'예요", "비밀번호(운영): §", "**비밀번호**: `§`", "| 비밀번호 | § |", "아이디/비번: admin / §", "password는 §입니다", "password: §입니다",
			"the password is §", "The Password is §.", "my password's §, I think", `the password is now "§"`,
			"(the DB_PASSWORD was §)", "the password is: §",
			"the password for the staging admin is §\r\n", "Password for db.example.org: §",
			"I changed the password to §, today", "the passphrase is set to “§”",
		}, []string{chosen, "hunter" + "2", "Summer" + "2027!", "p@ss" + "Word#x", "1q2w" + "3e4r", "483920",
			generate(r, alnum, 24)}},
		{[]string{"비번 §", "log in with password § first", "id: admin pw: §", "비밀번호:\r\n§"},
			[]string{chosen, "qwer" + "1234", "Summer" + "2027!"}},
		{[]string{
			"API 키: §", "API키는 §입니다", "api key: §", "API Key = §", "the api key is §.", "액세스 토큰은 §", "시크릿 키: §", "인증키 §",
			"client secret: §",
			"STRIPE_API_KEY는 §", "the access token for CI is §",
		}, []string{hex, generate(r, alnum, 40), "550e8400-e29b-41d4" + "-a716-4466a5b40c1d", "abc123" + "def456"}},
		{[]string{"the token is §", "토큰: §", "token: §", "카카오 키는 §야", "my Mailgun key is §", "the secret is §"},
			[]string{hex, generate(r, alnum, 40)}},
		{[]string{`the password is "§"`, "비밀번호는 '§'입니다"}, []string{"tangerine"}},
		{[]string{"the PIN is §.", "비번은 §야"}, []string{"4839"}},
	} {
		for _, sentence := range c.sentences {
			for _, spelt := range []string{sentence, norm.NFD.String(sentence)} {
				want := strings.Replace(spelt, "§", Masked, 1)
				for _, value := range append(c.values, Masked) {
					if got := Mask(strings.Replace(spelt, "§", value, 1)); got != want {
						t.Errorf("%q with %s: got %q", sentence, value, got)
					}
				}
			}
		}
	}
}

func TestSentencesAboutSecrets(t *testing.T) {
	for _, s := range []string{
		"the password is hashed with bcrypt", "the token is expired", "the password is required!",
		"The password is argon2id-hashed.", "the password is base64-encoded",
		"the password is SHA-256 hashed", "비밀번호: PBKDF2-HMAC-SHA256", "the password is 12characters long",
		"the password is 8-64 characters", "the password is 1024 bytes at most",
		"the password is in 1Password", "the password is varchar(255)", "the password is `hashedPassword`",
		`the password is "required"`, "the password is $DB_PASSWORD",
		"the password is ~/.config/db1/pass", "the password check is auth2.py:42", "the password is config.db2.value",
		"password reset is JIRA-1234", "api key: PROJ-1234",
		"send the password to admin2@example.org", "the password was 2026-11-02's change",
		"password for users, which is step2of3", "password: input1Value,", "the password is get_pw2()",
		"the api key is rotated every 90days", "the API key is OAuth2-based", "the private key is ed25519",
		"the signing key is RSA-2048", "the token is 3600 seconds old",
		"the cache key is 3b18e512dba79e4c8300dd08aeb37f8e", "the public key is 3b18e512dba79e4c8300dd08aeb37f8e",
		"the key is user_id_2", "the secret is prod-db-v2",
		"the monkey is 3b18e512dba79e4c8300dd08aeb37f8e", "pin to v1.22.3", "pin to python3.12", "pin numpy==1.26.4",
		"pin to 3b18e512dba79e4c8300dd08aeb37f8e728b8dad", "pin to node20",
		"pwd is /home/a1/b2", "the password is <your-password-1>", "password in 2024 is fine",
		"비밀번호는 8자 이상이어야 합니다", "비밀번호는 bcrypt로 해시합니다", "비밀번호는 SHA256으로 저장", "비밀번호는 argon2id로", "비밀번호를 100000회 반복 해시",
		"비밀번호: 필수",
		"비밀번호는 1Password에 있어요", "비밀번호는 .env에 있습니다", "암호화는 AES256GCM", "암호화폐 bitcoin2024", "토큰은 3600초 뒤 만료",
		"토큰은 HS256으로 서명", "API 키는 환경 변수로",
		"캐시 키는 3b18e512dba79e4c8300dd08aeb37f8e", "쿠키는 session2027", "기본 키는 user_id2", "비밀번호 변경은 2027-01-05에",
		"비밀번호는 DB_PASSWORD_2에",
	} {
		if got := Mask(s); got != s {
			t.Errorf("%q: got %q", s, got)
		}
	}
}

// Tool output and the guard go by Find, which must stay quick and sure.
func TestFindLeavesSentencesAlone(t *testing.T) {
	if found := Find("the password is Tr0ub4dor" + "3xyz"); len(found) > 0 {
		t.Errorf("found %v", found)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("비밀번호(a): **'hunter" + "2' the api key for x is: \n a / b")
	f.Add("password for ")
	f.Fuzz(func(t *testing.T, s string) {
		if chosen := "Zr0ub4dor" + "9xyz"; !strings.HasSuffix(Mask(s+"\n\nDB 비번은 "+chosen), Masked) {
			t.Error("the text before a password hid it")
		}
	})
}

func BenchmarkSentences(b *testing.B) {
	for _, unit := range []string{"an ordinary line of text\n", "password is ", "비밀번호는", "pw:pw1", "key "} {
		s := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(strings.TrimSpace(unit), func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				findSpoken(s)
			}
		})
	}
}
