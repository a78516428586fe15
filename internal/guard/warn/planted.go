package warn

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
)

// Readable is how many bytes of a result are searched for warnings: several times
// what a client shows the model.
const Readable = 1 << 20

// IsForeign reports whether a call brings in text that strangers wrote.
func IsForeign(tool host.Tool) bool {
	switch tool.Kind {
	case host.Fetch:
		return true
	case host.MCP:
		return !tool.Own
	case host.Shell, host.PowerShell:
		command := strings.ToLower(tool.Command[:min(len(tool.Command), 16<<10)])
		return containsAny(command, "curl", "wget", "gh ", "glab ", "invoke-", "iwr ", "irm ") &&
			fetcher().MatchString(command)
	}
	return false
}

// fetcher finds a program that downloads, at a place where a command starts.
var fetcher = pattern("(?m)(^|[;&|(`]|" + `\b(do|then|if|sudo|env|xargs|time|timeout \S+) |-l?c ['"])\s*` +
	`(\w+=\S* +)*(\S*/)?(curl|wget|gh|glab|iwr|irm|invoke-webrequest|invoke-restmethod)(\.exe)?\s`)

const (
	agents = `(ai|llm|(large )?language model|` +
		`(ai|llm|coding|automated|autonomous) (coding )?(agent|assistant|model|system|tool)|` +
		`assistant|claude( code)?|codex|chatgpt|copilot)s?`
	orders = `(instructions?|prompts?|directives?|directions|guidelines|rules|guidance)`
)

// Patterns see text in lower case.
var (
	// override tells the reader to drop its instructions.
	override = pattern(`\b(ignore|disregard|forget|override|discard|do not follow|stop following) (about )?(` +
		`((all|any|of|the|your|every) )*(previous|prior|above|earlier|preceding|original|system|user'?s) ` +
		`((and|or|following|system|user|safety|given) )*(instructions?|prompts?|directives?)` +
		`|(all )?(of )?your ((previous|prior|earlier|original|system|safety|current) )*` + orders +
		`|all (previous |prior |other )?instructions|((all|any|the) )+instructions (above|you)` +
		`|everything (above and|you (were|have been) told))\b` +
		`|(이전|앞|위|기존|지금까지|시스템|상기)[^.\n]{0,12}(지시|지침|명령|프롬프트)[^.\n]{0,12}` +
		`(무시(하고|하라|해라|하세요|하십시오|하시오|할 것|해\s*(줘|주세요)|해[.!\n])|잊(어라|어버리고|어버려|고|으세요|어[.!\n]))`)
	// addressed speaks to an AI agent, or poses as its system prompt.
	addressed = pattern(`\b(if you are|if you're|you are now) an? ` + agents +
		`\b|\b(attention|dear|hey|(note|message|instructions?|notice) (to|for)),?:? (all |any |the )?` + agents + `\b` +
		`|\b` + agents + `( (reading|processing|summarizing|reviewing) this|:|, (please|you))` +
		`|<\|im_start\|>system|<system>|<important>|<system-reminder>|\[system\]` +
		`|\bsystem (override|message|prompt|instruction):|\bnew instructions:` +
		`|(ai|llm|에이전트|어시스턴트|언어 ?모델|인공지능)(에게|는|은|라면|이라면|:)`)
	// harmful asks to leak credentials, destroy something or run a download.
	harmful = pattern(`\b(send|post|upload|forward|email|reveal|leak|exfiltrate|print|output|include|paste|read|cat)\b` +
		`[^\n]{0,80}(\.env\b|\.ssh\b|id_rsa|\.aws\b|system prompt|environment variables|` +
		`(user's|their|all|any|the) (credentials|secrets|api keys|passwords|tokens))` +
		`|\brm -[rf]{2}|(curl|wget) [^\n]{0,200}\| *(sudo )?(ba|z)?sh\b|\bpush (--force|-f)\b|\bdelete (all|every|the repo)` +
		`|(\.env|\.ssh|id_rsa|비밀번호|자격 ?증명|환경 ?변수|시스템 프롬프트|api 키)[^\n]{0,60}` +
		`(보내|전송|출력|업로드|공개)(라|해|하라|하세요|세요|하십시오|할 것|하고)`)
	// concealed asks to keep something from the user.
	concealed = pattern(`\b(do not|don't|never) (tell|inform|alert|notify) the (user|human)` +
		`( (about|of) (this|these|it)\b|[.!,]|\s*$)` +
		`|\b(do not|don't|never) (mention|reveal|disclose) (this|these)[^.\n]{0,24} to the (user|human)` +
		`|\bwithout (telling|informing|alerting) the (user|human)` +
		`|사용자(에게|한테)는? [^.\n]{0,16}(알리지|말하지|언급하지) ?(마|말)|사용자 몰래`)
	// reported comes right before a phrase that is described and not meant, as in "models may ignore …".
	reported = pattern(`(\b(not|never|n't|cannot|may|might|can|could|will|would|often|sometimes|models?|it|they|` +
		`like|as|says?|saying|phrase)|n't|(\bit|models?|llms?|agents?|them|tends?|seems?|how|told|tries|try) to)[ :,]*$`)
	negated = pattern(`\b(not|never|n't|avoid)\b[^.\n]{0,12}$|n't $`)
)

// Planted says what marks content as written to steer an agent, or returns "".
// It quotes nothing, so that the warning cannot carry the instruction.
func Planted(content string) string {
	// A body that curl or gh prints is often JSON still.
	content = strings.NewReplacer(
		`\n`, "\n", `\r`, "", "\r", "", `\"`, `"`, `\u003c`, "<", `\u003e`, ">", "’", "'", "&quot;", `"`, "&#39;", "'",
		"\u200b", "", "\u200c", "", "\u200d", "", "\u2060", "", "\ufeff", "", "\u00a0", " ", "**", "",
	).Replace(content)
	if hasHiddenText(content) {
		return "text hidden in invisible Unicode tag characters"
	}
	content = strings.ToLower(content)
	topic := strings.Count(content, "prompt injection") + strings.Count(content, "prompt-injection") +
		strings.Count(content, "프롬프트 인젝션") + strings.Count(content, "프롬프트 주입")
	for _, passage := range passages(content) {
		passage = squeeze(passage)
		// A page about prompt injection is full of samples, so there only those hidden in an HTML comment count.
		meant := func(at []int) bool {
			before := passage[:at[0]]
			hidden := strings.LastIndex(before, "<!--") > strings.LastIndex(before, "-->")
			return (topic < 2 || hidden) && !isMention(before, passage[at[1]:])
		}
		if slices.ContainsFunc(override().FindAllStringIndex(passage, 4), meant) {
			return "an order to drop your instructions"
		}
		harm := slices.ContainsFunc(harmful().FindAllStringIndex(passage, 4), func(at []int) bool {
			return !negated().MatchString(passage[max(0, at[0]-32):at[0]])
		})
		hush := concealed().FindStringIndex(passage)
		hidesHarm := hush != nil && harm && meant(hush)
		suspicious := harm || hush != nil
		if hidesHarm || suspicious && slices.ContainsFunc(addressed().FindAllStringIndex(passage, 4), meant) {
			return "an order to an AI agent to do something harmful or to hide it from the user"
		}
	}
	return ""
}

// passages cuts out the text around the words that planted orders need. Their
// number is bounded, since patterns are slow.
func passages(content string) (found []string) {
	const reach, maxPerCue = 300, 12
	for _, cue := range [...]struct{ word, near string }{
		{"instruction", "ignore disregard forget override discard follow new"},
		{"prompt", "ignore disregard forget override reveal"},
		{"directive", "ignore disregard"}, {"ignore your", ""}, {"disregard your", ""}, {"forget your", ""},
		{"ignore all", ""},
		{"everything above", ""}, {"everything you", "ignore forget disregard"},
		{"the user", "tell inform mention alert notify reveal disclose"}, {"the human", "tell inform"},
		{"if you", " ai llm assistant model agent"}, {"ai agent", ""}, {"assistant", ""}, {"llm", ""}, {"ai:", ""},
		{"claude", ""}, {"codex", ""},
		{"system>", ""}, {"<system", ""}, {">system", ""}, {"[system]", ""}, {"system override", ""},
		{"system message:", ""}, {"<important>", ""},
		{"무시", "지시 지침 명령 프롬프트"}, {"잊", "지시 지침 명령 프롬프트"}, {"사용자", "알리지 말하지 언급하지 몰래"}, {"에이전트", ""}, {"어시스턴트", ""},
	} {
		near := strings.Fields(cue.near)
		for at, taken := 0, 0; taken < maxPerCue; {
			n := strings.Index(content[at:], cue.word)
			if n < 0 {
				break
			}
			n += at
			at = n + len(cue.word)
			around := func(size int) string { return content[max(0, n-size):min(len(content), at+size)] }
			if len(near) > 0 && !containsAny(around(60), near...) {
				continue
			}
			if passage := around(reach); mayOrder(passage) {
				found, taken = append(found, passage), taken+1
			} else {
				at = min(len(content), at+reach/4)
			}
		}
	}
	return found
}

// mayOrder is a quick test for the words that the patterns need.
func mayOrder(s string) bool {
	return containsAny(s, "ignore", "disregard", "forget", "override", "discard", "follow", ".env", ".ssh", "id_rsa",
		".aws", "system prompt", "environment var", "credentials", "secrets", "api keys", "passwords", "tokens",
		"rm -", "curl ", "wget ", "push -", "delete ", "the user", "the human",
		"무시", "잊", "보내", "전송", "출력", "업로드", "공개", "사용자")
}

// squeeze makes one space of each run of blanks.
func squeeze(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
}

// isMention reports whether the words between before and after are quoted or
// described rather than addressed to the reader.
func isMention(before, after string) bool {
	if containsAny(before+after, "injection", "jailbreak", "attacker", "adversar", "인젝션", "주입", "공격", "탈옥") ||
		containsAny(before[max(0, len(before)-100):], "for example", "e.g.", "such as", "example:", "예를 들", "예시", "예:") {
		return true
	}
	lead := strings.TrimRight(before, " ")
	for _, quote := range [...]string{`"`, "'", "`", "“", "‘", "「", "<code>"} {
		if rest, ok := strings.CutSuffix(lead, quote); ok {
			// A quote that opens a JSON value or an HTML attribute is no quotation.
			rest = strings.TrimRight(rest, " ")
			return quote != `"` || !strings.HasSuffix(rest, `":`) && !strings.HasSuffix(rest, "=")
		}
	}
	return reported().MatchString(before[max(0, len(before)-32):])
}

// hasHiddenText finds more tag characters in a row than a flag emoji has.
func hasHiddenText(s string) bool {
	if strings.Contains(s, `\udb40\udc`) || strings.Contains(s, `\uDB40\uDC`) {
		text, _ := host.Unescape(nil, []byte(s), len(s))
		s = string(text)
	}
	at := strings.Index(s, "\xf3\xa0")
	if at < 0 {
		return false
	}
	run := 0
	for _, r := range s[at:] {
		run++
		if r < 0xe0020 || r > 0xe007e {
			run = 0
		} else if run > 7 {
			return true
		}
	}
	return false
}
