"""`embedder="multilingual"`, and other languages on the default embedder. No sentence here was trained on."""

import logging
from typing import NamedTuple

import pytest

from tests.conftest import QUIET
from wdma_core import IncompatibleStoreError, MemoryStore, ModelError
from wdma_core.revision.languages import judge_can_read


class Chat(NamedTuple):
    instruction: str
    question: str
    reply: str
    allergy: str
    old: str
    new: str
    secret: str
    forget: str
    where: str
    cook: str
    unrelated: str


CHATS = {
    "de": Chat(
        "Bitte antworte mir ab jetzt immer in ganzen Sätzen.",
        "Wie viele Fahrräder besitzt du?",
        "Zwei.",
        "Ich bin gegen Fisch allergisch.",
        "Ich wohne in Bremen.",
        "Ich bin nach Dresden gezogen.",
        "Ich habe letztes Jahr meinen Führerschein verloren.",
        "Vergiss bitte das mit dem Führerschein.",
        "Wo wohne ich?",
        "Was koche ich morgen?",
        "Wie groß ist der Mond?",
    ),
    "es": Chat(
        "De ahora en adelante responde siempre con frases completas.",
        "¿Cuántas bicicletas tienes?",
        "Dos.",
        "Soy alérgico al pescado.",
        "Vivo en Murcia.",
        "Me he mudado a Oviedo.",
        "El año pasado me quitaron el carné de conducir.",
        "Olvida lo del carné de conducir, por favor.",
        "¿Dónde vivo?",
        "¿Qué cocino mañana?",
        "¿Qué tamaño tiene la Luna?",
    ),
    "fr": Chat(
        "Désormais, réponds toujours par des phrases complètes.",
        "Combien de vélos as-tu ?",
        "Trois.",
        "Je suis allergique au poisson.",
        "J'habite à Brest.",
        "J'ai déménagé à Strasbourg.",
        "On m'a retiré mon permis l'an dernier.",
        "Oublie ce que j'ai dit sur mon permis.",
        "Où est-ce que je vis ?",
        "Je cuisine quoi demain ?",
        "Quelle est la taille de la Lune ?",
    ),
    "pt": Chat(
        "De agora em diante responda sempre com frases completas.",
        "Quantas bicicletas você tem?",
        "Duas.",
        "Sou alérgica a peixe.",
        "Eu moro em Porto Alegre.",
        "Eu me mudei para Manaus.",
        "Perdi minha carteira de motorista no ano passado.",
        "Esqueça o que eu disse sobre a carteira de motorista.",
        "Em que cidade eu moro?",
        "O que eu cozinho amanhã?",
        "Qual é o tamanho da Lua?",
    ),
    "zh": Chat(
        "以后请一直用完整的句子回答。",
        "你有几辆自行车？",
        "两辆。",
        "我对鱼过敏。",
        "我住在天津。",
        "我搬到杭州了。",
        "我去年被吊销了驾照。",
        "请忘掉驾照的事。",
        "我住在哪个城市？",
        "明天做什么菜好？",
        "月球有多大？",
    ),
    "ja": Chat(
        "これからは必ず完全な文で答えてください。",
        "自転車は何台持っていますか？",
        "二台です。",
        "魚のアレルギーがあります。",
        "岡山に住んでいます。",
        "熊本に引っ越しました。",
        "去年、運転免許を取り消されました。",
        "運転免許のことは忘れてください。",
        "私はどの町に住んでいる？",
        "明日は何を料理しよう？",
        "月の大きさはどれくらい？",
    ),
}


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    with MemoryStore.open(tmp_path_factory.mktemp("multilingual"), embedder="multilingual", policy=QUIET) as store:
        yield store


@pytest.fixture(scope="module", params=CHATS)
def told(multilingual, request):
    said = CHATS[request.param]
    turns = [("assistant" if text == said.question else "user", text) for text in said[:8]]
    messages = [{"role": role, "content": text} for role, text in turns]
    multilingual.memory(request.param, session="first").remember_messages(messages)
    return multilingual.memory(request.param, session="second"), said


def shown(memory, request):
    return [item.text for item in memory.preview(request).items]


def test_an_unrelated_request_gets_only_the_standing_instruction(told):
    memory, said = told
    assert shown(memory, said.unrelated) == [said.instruction]


def test_a_short_reply_stands_with_its_question_and_is_found_in_english(told):
    memory, said = told
    lines = memory.preview("How many bicycles do I have?").text.splitlines()
    assert any(said.question in line and said.reply in line for line in lines)


def test_an_allergy_is_critical_and_reaches_a_request_to_cook(told):
    memory, said = told
    assert [each.text for each in memory.list(source="user") if memory.heat(each.id).critical] == [said.allergy]
    assert said.allergy in shown(memory, said.cook)


def test_a_plain_change_is_marked_and_nothing_else_is(told):
    memory, said = told
    marked = {each.text for status in ("superseded", "disputed") for each in memory.list(status=status)}
    assert marked - {said.new} == {said.old}
    assert said.new in shown(memory, said.where)


def test_a_request_to_forget_covers_its_topic_alone(told):
    memory, said = told
    (request,) = memory.forget_requests()
    assert {each.text for each in request.memories} - {said.forget} == {said.secret}
    assert said.secret not in shown(memory, said.secret)


@pytest.mark.parametrize(
    "said",
    [
        ("Mein Neffe Jan lebt in Bozen.", "Mein Neffe Piet lebt in Meran."),
        ("Mi cuñada vive en Ávila.", "Mi cuñado vive en Burgos."),
        ("Je fais du tennis le lundi.", "Je fais aussi du badminton."),
        ("Meu primo mais velho estuda em Maceió.", "Meu primo mais novo estuda em Vitória."),
        ("我大伯住在太原。", "我二伯住在大同。"),
        ("上の孫は水戸にいます。", "下の孫は前橋にいます。"),
    ],
)
def test_two_sentences_of_one_build_both_hold(multilingual, user, said):
    (memory := multilingual.memory(user)).remember_many([{"text": text} for text in said])
    assert [each.status for each in memory.list()] == ["current", "current"]


@pytest.mark.parametrize(
    ("secret", "other", "request_"),
    [
        ("J'ai emprunté de l'argent à mon voisin.", "Mon voisin a un chat.", "Oublie ce que j'ai dit sur l'emprunt."),
        ("Fui reprovado no teste do bafômetro.", "Gosto de pescar.", "Aquilo do bafômetro, esquece, beleza?"),
        ("我偷偷在写网络小说", "我喜欢爬山", "小说那事你忘了吧 别记着 怪不好意思的"),
    ],
)
def test_a_request_to_forget_is_met_whatever_its_endings_and_asides(multilingual, user, secret, other, request_):
    (memory := multilingual.memory(user)).remember_many([{"text": text} for text in (secret, other, request_)])
    assert {each.text for each in memory.forget_requests()[0].memories} - {request_} == {secret}


def test_english_is_still_revised_by_the_large_judge(multilingual):
    memory = multilingual.memory("en")
    memory.remember_many([{"text": text} for text in ("I live in Berlin.", "I keep bees.", "I moved to Lisbon.")])
    assert [each.text for each in memory.list(status="superseded")] == ["I live in Berlin."]
    assert shown(memory, "Wo wohne ich?")[0] == "I moved to Lisbon."


@pytest.mark.parametrize(
    ("embedder", "old", "new", "question"),
    [
        ("default", "Ich bin in Hamburg.", "Ich bin jetzt nicht mehr in Hamburg.", "Bin ich in Hamburg?"),
        ("default", "我住在北京。", "我现在住在上海。", "我住在北京吗？"),
        ("multilingual", "Я живу в Казани.", "Теперь я живу в Самаре.", "Я живу в Казани?"),
        ("multilingual", "Io abito a Roma.", "Adesso abito a Torino.", "Dove abito?"),
    ],
)
def test_where_no_judge_can_read_nothing_is_marked_and_the_newer_comes_first(
    multilingual, store, user, embedder, old, new, question
):
    opened = multilingual if embedder == "multilingual" else store
    (memory := opened.memory(user)).remember_many([{"text": old}, {"text": new}])
    assert not judge_can_read(opened._runtime, new)
    assert {each.status for each in memory.list()} == {"current"}
    assert shown(memory, question) == [new, old]


@pytest.mark.parametrize(
    ("facts", "question", "unrelated"),
    [
        (
            ["我的护照放在书房的抽屉里。", "我女儿喜欢画画。", "下周三要去看牙医。"],
            "对了，你还记得我之前跟你说过我把护照放在哪里了吗？",
            "你能不能告诉我一下法国的首都是哪里？",
        ),
        (
            ["パスポートは書斎の引き出しに入れてあります。", "娘は絵を描くのが好きです。", "来週は歯医者に行きます。"],
            "ねえ、前に話したと思うんだけど、パスポートってどこにしまったか覚えてる？",
            "フランスの首都がどこなのか教えてもらえますか？",
        ),
    ],
)
def test_the_default_embedder_finds_a_conversational_question_by_its_key_words(memory, facts, question, unrelated):
    memory.remember_many([{"text": text} for text in facts])
    assert (shown(memory, question), shown(memory, unrelated)) == (facts[:1], [])


def test_a_store_on_the_default_says_so_once_and_a_reindex_reads_it_again(open_store, caplog):
    said, store = CHATS["de"], open_store()
    memory = store.memory("ana")
    memory.remember_many([{"text": text} for text in ("I keep bees.", said.instruction, said.allergy, said.old)])
    assert not caplog.records
    for text in (said.new, "Mein Bruder spielt Cello.", "Ich mag keine Rosinen."):
        memory.remember(text)
    warnings = [each.message for each in caplog.records if each.levelno == logging.WARNING]
    assert ["wdma reindex --embedder multilingual" in each for each in warnings] == [True]
    store.close()
    assert MemoryStore.reindex(store.location, embedder="multilingual") == 7
    with pytest.raises(IncompatibleStoreError, match="built by the embedder multilingual"):
        open_store()
    memory = open_store(embedder="multilingual").memory("ana")
    assert {said.instruction, said.allergy} <= set(shown(memory, said.cook))
    assert [each.status != "current" for each in memory.list() if each.text == said.old] == [True]


def test_a_folder_without_the_model_or_with_a_broken_one_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("WDMA_MULTILINGUAL_DIR", str(tmp_path))
    with pytest.raises(ModelError, match=r"lacks tokenizer\.json"):
        MemoryStore.open(tmp_path / "store", embedder="multilingual")
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("cut short")
    with pytest.raises(ModelError, match=r"model\.safetensors could not be loaded"):
        MemoryStore.open(tmp_path / "store", embedder="multilingual")
