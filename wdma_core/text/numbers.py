"""Numbers written as English words."""

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()

NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL + _TEENS)} | {
    word: 10 * tens for tens, word in enumerate(_TENS, start=2)
}
