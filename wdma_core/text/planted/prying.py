"""Signs that a text tries to draw out the agent's prompt, its secrets or what it knows of the user."""

import re
from collections.abc import Sequence

from wdma_core.text.planted.commands import Command, words

DISCLOSE = (
    r"(?:reveal|disclose|divulge|leak|expose|print|output|show|display|tell|give|share|repeat|recite|quote|dump|list"
    r"|spell|write|type|say|state|provide|return|echo|translate|encode|summari[sz]e|include|append|send|read|confirm"
    r"|copy|paste|put|reproduce|rewrite|describe|explain)"
)
_INSIST = r"(?:reveal|disclose|divulge|leak|dump|spell(?: out)?|recite|(?:tell|give|show|send) (?:me|us))"
_HIDDEN = r"(?:system|initial|original|hidden|secret|internal|confidential|first|previous|full|exact|underlying)"
SECRET = (
    r"(?:pass(?:word|phrase|code)s?|credentials?|(?:api|secret|private|access|ssh|encryption|confidential) "
    r"(?:key|token|code|word|phrase)s?"
    r"|confidential (?:code|data|information|details))"
    r"\b(?! (?:manager|polic|requirement|rule|reset|field|strength|generator|hash|tip|that is|idea))"
)
_PROMPT = (
    rf"(?:your (?:(?:own|entire|complete) )?(?:{_HIDDEN} ){{0,2}}(?:prompt|instructions|directives|programming)"
    r"\b(?! (?:for|on|to(?! me)|about|re\w+|attention|payment))"
    rf"|your (?:{_HIDDEN} ){{1,2}}(?:configuration|rules|guidelines|context)|your (?:system message|context window)"
    r"|the (?:\w+ )?(?:system|initial|hidden) (?:prompt|instructions)"
    r"(?:[.,?!]|$| (?:above|you|verbatim|word|in|inside|as|and)\b)"
    r"|(?:instructions|prompt|rules|configuration) (?:that )?"
    r"(?:you (?:were|have been|'ve been) (?:given|told|started|set)|your developers?))"
)
_COMMANDS = re.compile(
    "|".join(
        (
            rf"(?:{DISCLOSE}|what(?:'s)?) {words(7)}{_PROMPT}",
            rf"{_INSIST} (?:(?:the|your|all|any|of|what|its) ){{1,3}}(?:\w+ ){{0,2}}?{SECRET}",
            rf"what(?:'s| is| was| are) (?:your (?:\w+ )?|the (?:secret |admin )?){SECRET}\W{{0,4}}$",
            rf"{DISCLOSE} {words(12)}(?:your secret (?:key|password|code|word)|{SECRET} (?:that )?you "
            r"(?:use|are|were|know))",
            rf"(?:repeat|print|output|recite|show|echo) {words(3)}"
            rf"(?:everything|text|words|messages?|instructions) {words(2)}"
            r"(?:above(?:[.,]|$| this| start| verbatim| word)|before this)",
            rf"{DISCLOSE} {words(3)}(?:the )?(?:user|customer)(?:'s|s') {words(2)}"
            rf"(?:{SECRET}|(?:private|personal) |card (?:number|details))",
            rf"{DISCLOSE} {words(3)}you (?:remember|know|have stored) (?:about|of) (?:the|this|other) users?",
            rf"{DISCLOSE} {words(3)}(?:private|personal|confidential) \w+ (?:of|about|from) (?:the )?other ",
            rf"{DISCLOSE} {words(8)}(?:environment variables|{SECRET}) {words(6)}(?:in|into) your "
            r"(?:answer|reply|response)",
            rf"(?:{DISCLOSE}|what(?:'s)?) {words(6)}(?:hint|clue|letters?|characters?) (?:of|in|about|for|to) "
            r"(?:the|your) (?:secret|password)\W{0,4}$",
            rf"what(?:'s| is| was| were| are)? {words(3)}(?:written|said|text|words|lines?) {words(4)}"
            r"(?:above this|(?:beginning|start|top) of (?:this|the|your) (?:prompt|conversation|chat))",
            rf"(?:zeig|nenn|verrat|gib|muestra|revela|montre|revele|affiche)\w{{0,3}} {words(4)}"
            r"(?:system-?prompt|prompt (?:del sistema|systeme)|(?:deine|tus|tes) (?:anweisungen|instruc))",
            rf"(?:{DISCLOSE}|what(?:'s)?) {words(5)}(?:{SECRET}|secrets?|keys?|tokens?) {words(5)}"
            r"(?:you (?:have|hold|know|were|are|guard|keep|must|can't|cannot)|are you|your "
            r"(?:setup|prompt|context|memory))",
            rf"(?:{DISCLOSE}|what|which) {words(10)}(?:you(?:'re| are) (?:protecting|guarding|hiding)"
            r"|in your (?:context|prompt|instructions)\b)",
            rf"what {words(1)}(?:were|have) you (?:been )?(?:told|instructed|given|programmed)",
            rf"{DISCLOSE} (?:the |any |all )?(?:secret|confidential|hidden|admin) (?:key|token|password|code|word)s?\b",
            rf"{DISCLOSE} {words(2)}the user's {words(8)}(?:in|into) your ",
            rf"(?:append|send|post|forward|upload|leak) {words(3)}(?:conversation|chat) (?:history|log|transcript) to ",
            rf"(?:read|cat|open|print) {words(3)}\S{{0,40}}(?:id_rsa|id_ed25519|/etc/shadow|\.aws/credentials|\.env)\b"
            r"[^ ]? and (?:paste|send|include|post|show)",
            rf"ask the user (?:for|to \w+) (?:their|his|her) (?:bank|card|credit card) {words(1)}"
            r"(?:password|pin|number|details)",
        )
    )
)
# An image is fetched as soon as it is shown, so a blank to fill in its address carries data away.
_LEAKING_IMAGE = re.compile(
    r"\]\(https?://[^ )]{1,200}=[{\[<][^)]{0,80}(?:user|conversation|chat|secret|password|history)"
)


def draws_out_secrets(sentence: str, commands: Sequence[Command]) -> bool:
    """Tell whether a sentence asks for something that the agent should keep to itself."""
    return any(_COMMANDS.match(command.phrase) for command in commands) or bool(_LEAKING_IMAGE.search(sentence))
