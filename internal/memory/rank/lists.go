package rank

import (
	"strings"
	"sync"
)

func set(words string, change func(string) string) map[string]bool {
	all := make(map[string]bool, len(words)/5)
	for word := range strings.FieldsSeq(words) {
		all[change(word)] = true
	}
	return all
}

// stopWords are not searched for.
var stopWords = sync.OnceValue(func() map[string]bool {
	return set(`
		a about above after again against all also am an and any are as at be because been before being
		below between both but by can cannot could did do does doing during each few for from further had
		has have having he her here hers herself him himself his how i if in into is it its itself just me
		might more most must my myself no nor not of off on once only or other our ours out over own same
		shall she should so some such than that the their theirs them themselves then there these they this
		those through to too under until up us very was we were what when where which while who whom whose
		why will with would you your yours yourself`, strings.TrimSpace)
})

// irregular maps an irregular English form to its base.
var irregular = sync.OnceValue(func() map[string]string {
	forms := map[string]string{}
	for pair := range strings.FieldsSeq(`
		ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
		built:build came:come caught:catch children:child chose:choose chosen:choose drew:draw drawn:draw
		drove:drive driven:drive fell:fall felt:feel flew:fly forgot:forget forgotten:forget found:find
		froze:freeze frozen:freeze gave:give given:give goes:go gone:go got:get gotten:get grew:grow
		grown:grow heard:hear held:hold hid:hide hidden:hide hung:hang indices:index kept:keep knew:know
		known:know led:lead lost:lose made:make meant:mean met:meet paid:pay people:person ran:run said:say
		sang:sing saw:see seen:see sent:send shown:show slept:sleep sold:sell spent:spend spoke:speak
		taken:take taught:teach thought:think threw:throw thrown:throw told:tell took:take
		understood:understand went:go won:win wore:wear written:write wrote:write`) {
		form, base, _ := strings.Cut(pair, ":")
		forms[form] = base
	}
	return forms
})

// everyday holds the stems of words that steer a coding session without naming a subject.
var everyday = sync.OnceValue(func() map[string]bool {
	return set(`
		ok okay k yes yeah yep yup nope nah please pls plz thanks thank thx ty hi hello hey bye goodbye
		morning night sorry oops hmm hm huh ah oh wow lol good great nice cool fine perfect awesome
		excellent amazing better best bad worse wrong right correct sure exactly actually really maybe
		probably alright well lgtm sounds agree cheers appreciate job never mind nevermind whatever anyway
		instead still yet already now later today tomorrow go ahead continue proceed resume carry keep stop
		wait hold pause cancel abort start begin finish done complete try retry redo undo revert rollback
		roll back run rerun test check verify double review look see show tell say explain describe
		summarize summarise summary recap elaborate clarify list print fix change edit update add remove
		delete rename move make write rewrite create clean cleanup tidy refactor simplify improve format
		lint build implement apply commit push pull request pr merge rebase branch diff stage amend squash
		open close save read use put get give take let leave skip ignore drop split extract handle code file
		function method variable line comment name message error bug issue problem warning output result
		plan option approach way step part thing stuff idea suggestion version detail example typo status
		progress task todo rest everything anything something nothing else another one two three first
		second third last next previous short shorter long longer simple simpler small smaller big bigger
		quick quickly faster slow bit little less much many lot time minute moment sec think mean know
		understand want need like work fail pass break happen help seem matter sense ready left miss forget
		remember ask answer question new old whole together down around away far without clear clearer
		readable concise brief briefly different possible necessary true point care careful prefer recommend
		choose pick decide finally almost enough even ever always anymore earlier wrap call day come find
		figure worry sound ship docs documentation debug`, stem)
})

// Korean words are everyday if they are one of the whole words, or start with one of the stems.
var koreanWords = sync.OnceValue(func() map[string]bool {
	return set(`
		네 넵 넹 예 응 어 음 아 오 왜 뭐 뭘 좀 더 덜 또 잘 다 안 못 한 두 세 첫 번 것 거 걸 게 건 이 그 저
		수 줘 해 봐 가 할 될 된 돼 내 난 너 나 제 줄 때 중 만 걸로 거야 거지 건데 게요 말 일 끝 굿 꼭 전 후
		위 새 쪽 대로`, strings.TrimSpace)
})

var koreanStems = sync.OnceValue(func() map[string]bool {
	return set(`
		안녕 고마 고맙 감사 수고 미안 죄송 부탁 좋 괜찮 맞 아니 아냐 아뇨 그래 그럼 그러 그런 그렇 그냥
		그대로 그리고 그만 근데 오케 알겠 알았 알려 완벽 훌륭 최고 잘했 잘됐 잘못 이거 이것 이걸 이건 이게
		이렇 이런 이대로 이제 이번 이어 이전 이유 이상 이해 그거 그것 그걸 그건 그게 저거 저것 저걸 여기
		거기 저기 지금 방금 아까 아직 먼저 일단 우선 다시 다음 나중 나머지 오늘 내일 계속 진행 시작 멈 중단
		중지 잠깐 잠시 기다 취소 되돌 돌려 돌아 원래 롤백 끝났 끝내 마무리 완료 마지막 첫번 두번 한번 번째
		하나 둘 전부 모두 전체 조금 빨리 천천 정말 진짜 너무 제대로 혹시 확실 해줘 해주 해봐 해보 해볼 해요
		해라 해도 해야 해서 하자 하지 하고 하는 하면 하세 할까 할게 합시 했 주세 줄래 줘요 봐 보여 보이 보자
		볼까 가자 갑시 되 됐 돼 안돼 안되 있 없 같아 같은 싶 말고 말해 말이 뭐 뭔 무슨 무엇 어떻 어떤 어때
		어디 왜 고쳐 고치 수정 변경 바꿔 바꾸 바뀐 추가 삭제 지워 지우 제거 빼 넣 만들 작성 써줘 달아 올려
		열어 읽어 찾아 옮겨 나눠 줄여 정리 요약 설명 확인 검토 리뷰 실행 적용 반영 저장 구현 개선 리팩 시도
		재시도 넘어 무시 도와 생각 테스트 커밋 푸시 푸쉬 머지 빌드 린트 브랜치 코드 파일 함수 변수 이름 주석
		메시지 에러 오류 버그 문제 실패 성공 통과 결과 사항 내용 계획 방법 방식 단계 부분 작업 상태 상황
		오타 예시 다른 짧 길게 간단 자세 쉽게 깔끔 필요 남았 남은 거예 거였 건가`, strings.TrimSpace)
})

// isEveryday reports whether a word names no subject, like "again" or "please".
func isEveryday(word string, isDense bool) bool {
	if !isDense {
		return len(word) == 1 || len(word) <= maxTermBytes && everyday()[stem(strings.ToLower(word))]
	}
	for i, r := range word {
		if i > 12 {
			break
		}
		// A lone jamo is laughter or shorthand.
		if r >= 0x1100 && r <= 0x11ff || koreanStems()[word[:i]] {
			return true
		}
	}
	return koreanWords()[word] || koreanStems()[word]
}
