import pytest

from wdma_core.text.echoes import rare_terms
from wdma_core.text.languages import key_terms, language_of
from wdma_core.text.sentences import sentences_of
from wdma_core.text.terms import terms_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Ich bin in Hamburg.", "de"),
        ("Soy vegano.", "es"),
        ("Je n'ai pas de voiture.", "fr"),
        ("Moro em Recife.", "pt"),
        ("我用iPhone和MacBook", "zh"),
        ("Slackを使っています。", "ja"),
        ("Non ho più la macchina.", "it"),
        ("I flew from Los Angeles to La Paz.", None),
        ("i dont live in leeds", None),
        ("we use supabase auth", None),
        ("My son will die of boredom.", None),
        ("My name is 王小明.", None),
        ("", None),
    ],
)
def test_a_language_is_told_from_english_with_foreign_names_and_jargon(text, language):
    assert language_of(text) == language


def test_key_terms_leave_out_only_the_function_words_of_the_texts_own_language():
    assert key_terms("Wo ist die Brille von meinem Vater?") == terms_of("Brille Vater")
    assert key_terms("你还记得我的护照在哪里吗？") == terms_of("护照")
    assert key_terms("Did the man die in the war?") == terms_of("man die war")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Der Termin ist am 3. Mai im 2. Stock.", "Kommst du?"],
        ["I am 34.", "Sam is 3."],
        ["im 29.", "My wife is 31."],
        ["我搬家了!", "现在住上海。"],
    ],
)
def test_sentences_end_where_their_language_ends_them(sentences):
    assert sentences_of(("" if "。" in sentences[1] else " ").join(sentences)) == sentences


def test_an_ordinary_foreign_word_is_not_rare():
    assert rare_terms("Tengo una deuda con Ramiro, cuenta 48213.") == set(terms_of("Ramiro 48213"))
    assert rare_terms("我的会员号是660218。") == {"660218"}
