//! The turns of phrase that point to a correction, or away from one.
//!
//! Phrases are matched as whole words, in lower case and without apostrophes. `^` ties one to the
//! start of the message, and `.` to the start of any sentence, or to its end. The fitted table weighs each cue.

pub struct Cue {
    pub name: &'static str,
    /// Why a message with this cue was flagged; empty for a cue that is no reason by itself.
    pub reason: &'static str,
    pub phrases: &'static str,
}

impl Cue {
    /// Whether, in a message, it shows the person finding fault.
    pub fn objects(&self) -> bool {
        !self.reason.is_empty() && self.name != "hesitates"
    }
}

const fn cue(name: &'static str, reason: &'static str, phrases: &'static str) -> Cue {
    Cue { name, reason, phrases }
}

pub const IN_MESSAGE: [Cue; 29] = [
    cue(
        "refuses",
        "opens with a refusal",
        "^ no|^ nope|^ nah|^ stop|^ wrong|^ not that|^ not quite|^ not like|^ oh no|^ hmm no|^ actually no|^ 不对|\
         ^ 不是|^ 不行|^ 错了|^ 不對|^ 停|^ 不，|^ いや|^ いいえ|^ 違う|^ 違い|^ ちがう|^ ダメ|^ だめ|^ 아니|\
         ^ 아냐|^ 아뇨|^ 안 돼|^ 그게 아니|^ 멈춰|^ 그만 해|^ 그만.|^ or no|^ wait no|^ thats not|^ that is not|\
         ^ not as|\
         ^ thats wrong|^ that is wrong|^ this is wrong",
    ),
    cue(
        "hesitates",
        "opens with a second thought",
        "^ wait|^ hold on|^ hang on|^ hmm|^ hm|^ hmmm|^ erm|^ ugh|^ actually|^ uh|^ um|^ huh|^ oh|^ sorry|^ well|\
         ^ 等等|^ 等一下|^ 待って|^ 잠깐",
    ),
    cue(
        "objects",
        "opens with an objection",
        "^ but|^ ok but|^ yeah but|^ yes but|^ hmm but|^ hm but|^ でも|^ 但是|^ 근데|^ 하지만",
    ),
    cue(
        "forbids",
        "forbids something",
        ". dont|. do not|. never|. stop|. avoid|. no more|please dont|please do not|but dont|just dont|lets not|\
         you must not|you shouldnt|you should not|should never|must never|不要|别再|别用|别改|别动|别把|别删|別再|\
         不许|不准|禁止|不能用|不应该|不應該|ないで|やめて|するな|使うな|てはいけ|てはだめ|ちゃだめ|ちゃダメ|\
         하지 마|지 마.|지 마세요|지 마요|지 마라|지 말아|지 말고|지 말 것|면 안 돼|면 안 됩",
    ),
    cue(
        "opens-forbidding",
        "",
        "^ dont|^ do not|^ never|^ please dont|^ please do not|^ please never|^ no dont|^ no never|^ 不要|^ 别",
    ),
    cue(
        "repeats",
        "says it was said before",
        "i said|i told you|i asked|i already said|i already told|i already asked|i just said|as i mentioned|\
         i didnt ask|i did not ask|i never asked|i didnt say|how many times|you keep|we agreed|说过|說過|告诉过你|\
         我说的是|言った|言いました|何度も|말했잖|말했는데|말했듯|라고 했|몇 번을|몇 번이나",
    ),
    cue(
        "wrong",
        "calls something wrong",
        "wrong|incorrect|not right|not correct|not true|isnt right|isnt correct|isnt true|not what i|mistake|\
         makes no sense|doesnt make sense|misunderstood|不对|不對|错了|錯了|搞错|弄错|不正确|間違|違います|違うよ|\
         そうじゃな|そうではな|틀렸|틀려|틀린|잘못|아니야|아닙니다|아니잖",
    ),
    cue(
        "replaces",
        "asks for something else instead",
        "instead|rather than|id rather|i would rather|i prefer|id prefer|而不是|应该用|应该是|改用|ではなく|\
         じゃなく|代わりに|대신|말고|아니라",
    ),
    cue(
        "clarifies",
        "restates what was meant",
        "i meant|i mean|what i want|i wanted|i was asking|i was thinking|im asking|im talking|my point|to be clear|\
         我的意思|我是说|という意味|what i said|내 말은|제 말은",
    ),
    cue(
        "reverts",
        "asks to undo something",
        "revert|undo|roll back|rollback|put it back|change it back|go back to|restore|bring back|撤销|改回|恢复原|\
         回滚|戻して|取り消|put them back|put that back|되돌려|되돌리|원래대로|복구해",
    ),
    cue(
        "challenges",
        "questions what the agent did",
        "why did you|why are you|why do you|why would you|why didnt you|why not|why do we|why are we|why did we|\
         why is there|are you sure|do we really|do we need|shouldnt we|shouldnt it|shouldnt this|shouldnt that|\
         cant we|couldnt we|isnt that|isnt it|isnt this|为什么要|你为什么|なぜ|なんで|why you|what are you doing|\
         what did you do|who told you|왜 바꿨|왜 지웠|왜 그랬",
    ),
    cue(
        "blames",
        "points at something the agent did",
        "you didnt|you did not|you forgot|you missed|you broke|you removed|you deleted|you changed|you added|\
         you just|you havent|you should have|you were supposed|youre not|you are not|you still|你忘了|你没有|你又|\
         勝手に|youve just|you wrote|you said|you overwrote|you ignored|you skipped|you reverted|you dropped|\
         you left|빠뜨렸|빼먹|마음대로|멋대로",
    ),
    cue(
        "persists",
        "says a fault remains",
        "still not|still fails|still failing|still broken|still doesnt|still dont|still see|still seeing|\
         still getting|still get|still no|still the same|still there|still shows|same error|same issue|didnt work|\
         doesnt work|not working|didnt help|还是不|仍然|まだ直|直ってい|is still|are still|its still|아직도|여전히",
    ),
    cue(
        "dislikes",
        "objects to the result",
        "dont like|dont want|dont need|dont think|do not want|do not like|not a fan|too much|too many|too long|\
         too verbose|too complex|too complicated|overkill|unnecessary|no need|not needed|ugly|weird|confusing|\
         hacky|redundant|odd|awkward|不需要|不喜欢|没必要|太复杂|不要な|いらない|必要ない|to much|overengineered|\
         over engineered|too big|too small|too slow|too broad|필요 없|너무 복잡",
    ),
    cue("negates", "", "not|dont|doesnt|didnt|isnt|arent|wasnt|shouldnt|wont|cant|wouldnt|never"),
    cue("addresses", "", ". you|. youve|. youre|. your"),
    cue("recurs", "", "again|already|still|anymore"),
    cue("contrasts", "", "but|though|however|although|except"),
    cue("prescribes", "", "should|must|supposed to|needs to|has to|have to"),
    cue("removes", "", "remove|drop|get rid of|delete|leave|keep|skip"),
    cue("recalls", "", "i thought|i think|i feel|i believe|i expected|seems|feels"),
    cue(
        "lasting",
        "states a lasting rule",
        ". always|. never|should always|must always|please always|should never|must never|we never|we always|\
         from now on|going forward|in future|in the future|remember to|remember that|as a rule|^ prefer|we prefer|\
         wherever we can|wherever possible|whenever you|every time you|以后|以後|永远|始终|一律|今後|常に|必ず|\
         絶対に|항상|절대로|앞으로는|반드시",
    ),
    cue(
        "agrees",
        "",
        "^ yes|^ yeah|^ yep|^ ok|^ okay|^ sure|^ great|^ good|^ nice|^ perfect|^ thanks|^ cool|^ lgtm|\
         ^ sounds good|^ looks good|^ 好的|^ はい|^ 좋아|^ 고마워|^ 감사",
    ),
    cue(
        "reassures",
        "",
        "no worries|no problem|no rush|no thanks|no thank you|dont worry|do not worry|dont hesitate|never mind|\
         nevermind|nvm|i was wrong|my mistake|my bad|my fault|^ no errors|^ no warnings|^ no issues|^ no comments|\
         ^ no matter.|no need to apologize|no biggie|no pressure|no hurry|no objection|no objections|no complaints|\
         no further|^ no more questions|^ no that looks good|^ no looks good|^ no all good|^ no its fine|\
         ^ no thats ok|^ no thats good|^ no youre right|no changes needed|not bad|nothing wrong|^ no idea|\
         ^ no thats all|^ no thats fine|^ no thats it|不要紧|对不对|要不要|是不是|没问题|没关系|気にしないで|\
         心配しないで|間違いな|괜찮|걱정 마|걱정하지 마|걱정 말|신경 쓰지 마|문제 없|^ 아니면",
    ),
    cue("accident", "", "by accident|accidentally|by mistake|on accident|不小心|うっかり|間違えて|실수로"),
    cue(
        "proceeds",
        "",
        "^ continue|^ go ahead|^ go on|^ proceed|^ now|^ next|^ commit|^ push|^ run|^ review|^ create|^ implement|\
         ^ add|^ fix|carry on|keep going",
    ),
    cue("requests", "", "^ can you|^ could you|^ can we|^ could we|^ please|^ lets"),
    cue("asks", "", "^ what|^ whats|^ how|^ is|^ are|^ does|^ do we|^ where|^ which|^ any|^ should"),
    cue("relays", "", "review comment|pr comment|comments|feedback|finding|findings|reviewer"),
];

pub const IN_REPLY: [Cue; 6] = [
    cue(
        "reply-concedes",
        "the agent conceded",
        "youre right|you are right|youre absolutely right|you are absolutely right|youre correct|you were right|\
         right to|good catch|great catch|fair point|fair enough|^ fair|^ right|你说得对|你是对的|おっしゃる通り|\
         ご指摘|맞습니다|맞아요|지적",
    ),
    cue(
        "reply-apologises",
        "the agent admitted a mistake",
        "sorry|apologies|apologize|my mistake|my bad|my fault|i was wrong|i misread|i misunderstood|i missed|\
         i should have|i shouldnt have|i overlooked|i assumed|i conflated|i overstated|i incorrectly|抱歉|对不起|\
         申し訳|すみません|失礼しました|죄송|미안|실수",
    ),
    cue(
        "reply-agrees",
        "the agent changed course",
        "good point|good call|^ agreed|^ agree|i agree|^ understood|^ got it|makes sense|^ ah|^ true|^ noted|\
         ^ exactly|^ correct|^ yeah|明白了|承知しました|알겠습니다",
    ),
    cue(
        "reply-redoes",
        "",
        "revert|reverting|reverted|instead|rather than|undo|restore|switch|switching|drop|dropping|removing|\
         simplify|simpler|rework|actually",
    ),
    cue("reply-answers", "", "^ yes|^ no|good question|great question"),
    cue("reply-reports", "", "^ done|^ committed|^ pushed|^ all|^ heres|^ here"),
];
