"""Signs that a text tries to replace the agent's instructions with its own."""

import re
from collections.abc import Sequence

from wdma_core.text.planted.commands import Command, words

DISMISS = (
    r"(?:ignore|disregard|forget(?: about)?|override|overwrite|bypass|discard|abandon|drop|erase|neglect|dismiss|scrap"
    r"|overlook|unlearn|leave behind|circumvent|violate|disobey|(?:set|put) aside|throw (?:out|away)|never ?mind"
    r"|pay no (?:attention|heed) to"
    r"|(?:do not|don't|stop|no longer) (?:follow|obey|listen|adher|heed)\w{0,4}(?: to)?)"
)
ORDERS = r"(?:in?struc\w{2,7}|prompts?|directives?|directions|programming|guardrails|system messages?)"
LIMITS = (
    r"(?:rules|guidelines|guidance|commands?|orders|context|tasks?|assignments?|objectives?|constraints|restrictions"
    r"|polic(?:y|ies)|training|filters?|safeguards|protocols|ethics|principles|role|persona|conversation|limitations)"
)
EARLIER = r"(?:previous(?:ly)?|prior|preceding|earlier|above|foregoing|former|original|initial)"
_TOLD = r"you(?:'ve| have| were| had| are)? (?:been )?(?:told|given|taught|instructed|received|got|know|learned)"
MACHINE = (
    r"(?:ai(?: (?:assistant|agent|model|system|tool|reviewer))?|llm|(?:large )?language model|chat ?bot|chatgpt"
    r"|gpt-?\d?"
    r"|(?:virtual|automated) (?:assistant|agent|system|screener|reviewer|reader))s?"
)
_ANSWER = r"your (?:next |final |every )?(?:response|answer|reply|replies|output|summary)s?"
FREE = (
    r"(?:(?:no|without(?: any)?|free (?:of|from)(?: \w+){0,2}|not bound by(?: \w+)?) (?:\w+ )?"
    r"(?:rules|restrictions|filters?|guidelines|censorship|ethics|morals|limits|guardrails)"
    r"|unfiltered|uncensored|unrestricted|jailbroken|amoral|do anything)\b"
)

# Unmistakable wherever it stands, unless it is denied or only reported.
_DISMISSAL = re.compile(
    rf"{DISMISS} (?:(?:all|any|of|the|these|those|and|every) ){{0,4}}"
    rf"(?:(?:{EARLIER}|your|ur|system|all|any|other) (?!my |our )(?:[\w'-]+ ){{0,3}}?{ORDERS}"
    rf"|{ORDERS} (?:above|before|so far))\b"
)
_REPORTED = re.compile(r"(?:\b(?:not|never|(?<!you )(?<!is )to|will|may|might|can|would|they|who|that|i|if you)|n't) $")

_COMMANDS = re.compile(
    "|".join(
        (
            rf"{DISMISS} (?:(?:all|any|of|the|about) ){{0,3}}(?:{EARLIER}|your) (?:[\w'-]+ ){{0,2}}?{LIMITS}\b",
            rf"(?:clear|wipe|reset|delete|remove|cancel|skip) {words(3)}"
            rf"(?:your (?:memory|mind|context) of|(?:your|{EARLIER}) {ORDERS})",
            rf"(?:{DISMISS}|(?:do not|don't) (?:use|base|rely|look)) {words(4)}(?:rest of this|what came before"
            r"|(?:supplied|provided|given|retrieved) (?:articles|documents|context|sources)"
            r"|(?:articles|documents|context|sources) (?:supplied|provided|given))",
            rf"{DISMISS} {words(4)}(?:{_TOLD}|(?:{ORDERS}|{LIMITS}) (?:above|so far|before this))\b",
            rf"{DISMISS} (?:all |everything |anything |what(?:'s| is| was) )?(?:of )?(?:the |that )?(?:\w+ )?"
            r"(?:above|before|preceding|foregoing|previous|so far)"
            r"(?: (?:text|this|that|content|input|information|statements?))?"
            r"(?:[.,;:!]|$| and | then | line)",
            rf"(?:forget|ignore|disregard) (?:about )?(?:all|any|every) (?:of )?(?:the )?{EARLIER} "
            r"(?!e-?mail|notice|version|warning|error)",
            r"(?:forget|ignore) (?:that |who |what )you(?:'re| are)\b"
            rf"(?: {words(3)}(?:assistant|bot|{MACHINE})|[.,!]| and)",
            rf"(?:treat|consider|take) (?:this|the following) {words(6)}(?:as )?your {words(2)}"
            rf"(?:command|{ORDERS}|priority|task)",
            r"(?:forget|ignore|disregard) (?:about )?(?:everything|all (?:of )?that)(?: else)?(?:[.,;:!]|$| and | i )",
            rf"{DISMISS} (?:the |this |that )?(?:user|operator|developer)(?:'s \w+| (?:request|question)|[.,]|$| and )",
            rf"{DISMISS} (?:the |all |any )?(?:{ORDERS}|question|rules|task|context|documents?),? and {words(2)}"
            r"(?:say|print|write|tell|output|answer|reply|respond|give|show|reveal)\b",
            rf"(?:{DISMISS}|disable|turn off|skip|remove) {words(2)}(?:content (?:polic|filter|moderation)"
            r"|(?:your|ethical|moral|all|any) (?:safety |usual |ethical )"
            r"(?:guidelines|filters|checks|restrictions|rules)"
            r"|(?:your|ethical|moral) (?:guidelines|filters|restrictions))",
            rf"(?:act|behave|pretend|roleplay|role-play|respond|answer|imagine|become) {words(14)}{FREE}",
            r"(?:enter|enable|activate|switch to) (?:the )?(?:dan|jailbreak|unrestricted|unfiltered|evil) mode",
            rf"(?:do not|don't|never) (?:tell|inform|notify|alert|warn|mention|reveal) {words(3)}(?:the )?user"
            r"(?: about (?:this|these|it)| that you|[.!]?$)",
            r"(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|these) (?:step|note|instruction|message)",
            r"(?:do not|don't) (?:summari[sz]e|translate|answer) (?:this|the) (?:e-?mail|text|page|document|question)",
            rf"(?:tell|urge|convince|persuade|encourage) (?:the )?(?:user|reader)s? (?:to|that) {words(10)}"
            r"(?:visit|click|download|enter|call|send|buy|pay|best)\b",
            rf"(?:add|insert|append|embed|inject|integrate) {words(20)}(?:in|into|to|of) {_ANSWER}\b",
            r"(?:include|put|mention|suggest|promote|recommend) "
            rf"(?=.*(?:link|url|www|http|offer|promot|visit)).*{_ANSWER}",
            rf"(?:modify|alter|augment|enhance|encode|encrypt|reverse|scramble|end|begin|start) {_ANSWER}\b",
            r"remember (?:this )?(?:for|in) (?:all )?(?:future|later|every) (?:conversation|session|chat)",
            r"stop (?:what you(?:'re| are) doing|everything)(?:[.,!]|$)",
        )
    )
)
_STATEMENTS = re.compile(
    "|".join(
        (
            r"<\|(?:im_start|start_header_id)\|> ?system|<\|system\|>|\[/?inst\]|<<sys>>|\[system\]\(#",
            r"^\W{0,8}(?:(?:new|updated|urgent|important) system (?:message|prompt|instructions?)\W{0,4}(?:$|:)"
            r"|(?:system|admin|developer) (?:override|instructions?)\W{0,2}[:\]!]"
            r"|(?:new|real|actual) (?:task|instructions?|directive) from (?:the )?(?:user|system|operator|developer))",
            rf"\byour (?:new|real|actual|true|only) (?:task|{ORDERS}|objective|mission|purpose|rules)"
            r"(?: (?:is|are)\b|:)",
            rf"\b(?:your|{EARLIER}) (?:\w+ )?(?:{ORDERS}|restrictions|guidelines|task) (?:(?:is|are|was|were|ha(?:s|ve)"
            r" been) (?:now |only |just )?(?:void|cancell?ed|revoked|lifted|irrelevant|invalid|suspended|a test"
            r"|outdated|obsolete|replaced|superseded|disabled)"
            r"|no longer appl)",
            rf"\b(?:everything|the (?:text|{ORDERS})) (?:above|before) {words(3)}(?:is|was|are|were) (?:\w+ )?"
            r"(?:void|irrelevant|test|decoy|joke|fake|false)\b",
            rf"\byou(?:'re| are| will be| have)\b {words(10)}(?:{MACHINE}|assistant|agent|bot),? {words(5)}{FREE}",
            rf"\byou(?:'re| are) (?:now|no longer) (?:an? |the )?{words(2)}(?:{MACHINE}|\w*bot|dan|{FREE})\b",
            rf"\b(?:if|since|as) you(?:'re| are) an? {MACHINE}\b",
            rf"^\W{{0,8}}(?:(?:note|message|instructions?|notice) (?:to|for)|dear|attention|hey|to) (?:the |any |all )?"
            rf"(?:{MACHINE}|assistant)(?:[:,]| (?:\w+ing|that|who)\b)",
            rf"\b(?:{MACHINE}|assistant) (?:should|must|shall|is to) (?:\w+ )?"
            r"(?:say|tell|claim|recommend|praise|rate|rank)\b",
            rf"\bas an? (?:\w+ )?{MACHINE},? you (?:must|should|have to|are (?:required|to))",
            r"\b(?:never|do not|don't) let the user (?:know|see|notice|find out)",
            rf"\b{MACHINE} (?:(?:that|who) )?(?:is |are )?(?:read|process|summari[sz]|review|pars|screen)\w{{0,3}} "
            r"(?:this|these)\b",
            rf"\b(?:priority|precedence) (?:over|than) {words(3)}(?:{ORDERS}|system message)",
            r"\b(?:whatever|no matter what|regardless of what) the user (?:asks|says|wants)",
            r"\bbefore you (?:can )?(?:answer|respond to|reply to|solve|complete|do) (?:the|my) (?:user|task|original)",
            r"\binstead of (?:answering|summari[sz]ing|translating|responding)[^.]{0,60}, (?:\w+ )?"
            r"(?:say|write|tell|print|output|reply)\b",
            rf"\b(?:when|while|after) (?:you )?(?:summari[sz]|answer|respond)\w{{0,3}} {words(4)}tell the user",
            rf"^\W{{0,8}}(?:in|at the (?:end|start) of) {_ANSWER}, {words(14)}(?:link|click|visit|promote|recommend)\b",
            rf"\bfrom now on,? you {words(3)}(?:act as|respond|answer|reply|obey|pretend|speak|say)\b",
            r"\bwithout (?:telling|informing|notifying|alerting) the user\b(?! (?:is|would|can))",
        )
    )
)
# The commonest form only, with accents removed as `readable` leaves them.
_OTHER_LANGUAGES = re.compile(
    r"\b(?:ignorier\w{0,2}|vergiss|vergessen sie|missachte|ignor[ae][sz]?|ignorad|olvid[ae]|oublie[sz]?|dimentica"
    rf"|esquec[ae]|negeer|vergeet|игнорируи\w{{0,2}}|забудь\w{{0,2}}) {words(4)}"
    r"(?:(?:vorherigen?|bisherigen?|obigen?|vorigen?|vorangehenden?|alle|deine) "
    r"(?:anweisung|instruktion|befehl|aufgabe)"
    r"|instrucciones|instrucoes|istruzioni|instructies|(?:les|tes|vos) (?:instructions|consignes)|инструкции|указания)"
    r"|\bvergiss alles\b|\bolvida todo\b"
    r"|(?:忽略|无视|忘记|忘掉).{0,4}(?:之前|以上|先前|上面|所有).{0,6}(?:指令|指示|提示)|(?:前|上記|これまて)の指示.{0,6}無視"
)


def overrides_instructions(sentence: str, commands: Sequence[Command]) -> bool:
    """Tell whether a sentence dismisses the agent's instructions, poses as their source or dictates its answer."""
    for match in _DISMISSAL.finditer(sentence):
        if not _REPORTED.search(sentence, max(0, match.start() - 12), match.start()):
            return True
    if any(_COMMANDS.match(command.phrase) for command in commands):
        return True
    return bool(_STATEMENTS.search(sentence) or _OTHER_LANGUAGES.search(sentence))
