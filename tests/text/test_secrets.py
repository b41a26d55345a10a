import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wdma_core.text.secrets import PLACEHOLDER, redact

# Every secret here is made up, and assembled so that no scanner takes this file for a leak.
BODY = "madeUp0" * 6
WORD = "made" + "Up42!"
CARD = "4" + "1" * 15
TOKENS = [
    *(prefix + BODY for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-")),
    *(prefix + BODY for prefix in ("xoxb-", "AIza", "hf_", "npm_", "gsk_", "whsec_", "ya29.")),
    "AKIA" + "MADEUP00" * 2,
    ".".join(["eyJ" + BODY, "eyJ" + BODY, BODY]),
]
STATEMENTS = [
    "My password is {}.",
    "my password's {}",
    "The wifi password is: {}",
    "The password for the staging database is {}, keep it safe.",
    "I changed my password to {} yesterday.",
    "My new password is now {}",
    "Log in as ana with password {} and look around.",
    "{} is my email password",
    "Password: {}",
    "**Password:** {}",
    "pw: {}",
    "Mein Passwort ist {}",
    "DB_PASSWORD={}\nDB_PORT=5432",
    "export SMTP_PASS='{}'",
    'connect(user="ana", password="{}")',
    "{{'user': 'ana', 'password': '{}'}}",
    'It sent {{\\"password\\": \\"{}\\"}} back',
    "<password>{}</password>",
    "Server=db;User Id=ana;Pwd={};Timeout=5",
    "login --password {} --verbose",
    "postgresql://ana:{}@db.example.com:5432/app",
    "redis://:{}@cache.example.com",
    "https://example.com/in?user=ana&password={}&next=home",
    "curl -u ana:{} https://example.com",
    "mysql -u root -p{} shop",
]
NAMED_KEYS = [
    "My API key is {}.",
    "The API key for the weather service is {}",
    "api_key = '{}'",
    "AWS_SECRET_ACCESS_KEY={}",
    "clientSecret: {}",
    "Use the token {} for now",
    "Authorization: Bearer {}",
    "Authorization: Basic {}",
    "x-api-key: {}",
    'os.environ["SERVICE_API_KEY"] = "{}"',
    "https://example.com/v1?key={}&q=rain",
]
KEPT = [
    "The door code is 4821.",
    "The gate passcode is 7731#",
    "My locker PIN is 2290",
    "My account number is 12345678901234.",
    f"Order number {CARD} has shipped.",
    f'{{"order_id": "{CARD}", "ratio": 0.{CARD}}}',
    "Call +49 151 2345 6789 or 555-0142.",
    "IBAN DE89 3704 0044 0532 0130 00",
    "The card number 4111 1111 1111 1112 was mistyped.",
    "My card ends in 1111.",
    "I forgot my password.",
    "My password is too short.",
    "My password is expired, and the new password is not working.",
    "The password is stored in the vault.",
    "The password is 12 characters long.",
    "The password is case-sensitive.",
    "I use the password manager 1Password.",
    "I need to reset my password to continue.",
    "Password: required",
    "The secret is patience.",
    "The token is valid for 3600 seconds.",
    "max_tokens=4096",
    'password = os.environ["DB_PASSWORD"]',
    "connect(password=password, api_key=settings.api_key)",
    "def login(user: str, password: str) -> None:",
    "password: ${DB_PASSWORD}",
    'api_key = "<your key>"',
    'password = input("Password: ")',
    '{"password": null, "token_count": 123456789, "next_page_token": "a1b2c3d4e5f6"}',
    '{"error": {"password": "This field is required."}}',
    "pwd: /home/ana/app",
    "https://example.com:8080/users/@ana and ssh://git@example.com/repo",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 123e4567-e89b-12d3-a456-426614174000",
    "We use sk-learn-compatible-estimators for risk-assessment-2024-q1-review.",
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_vendors_token_is_redacted_without_a_label(token):
    assert redact(f"Try {token}, it works.") == f"Try {PLACEHOLDER}, it works."


@pytest.mark.parametrize("template", STATEMENTS)
def test_a_stated_password_goes_and_the_rest_stays(template):
    assert redact(template.format(WORD)) == template.format(PLACEHOLDER)


@pytest.mark.parametrize("template", NAMED_KEYS)
def test_a_key_of_no_known_form_is_redacted_by_its_name(template):
    assert redact(template.format(BODY)) == template.format(PLACEHOLDER)


@pytest.mark.parametrize(
    "password", ["swordfish", "Sunshine", "123456", "tr0ub-4dor", "plum kettle river moth", "a@b/c"]
)
def test_a_password_may_be_plain_words_or_digits(password):
    assert redact(f"My password is {password}. I like tea.") == f"My password is {PLACEHOLDER}. I like tea."


def test_both_the_old_and_the_new_password_go():
    assert redact("I changed the password from old1x to new2y") == (
        f"I changed the password from {PLACEHOLDER} to {PLACEHOLDER}"
    )


@pytest.mark.parametrize(
    "card", [CARD, " ".join(["4111"] + ["1111"] * 3), "-".join(["5555"] * 3 + ["4444"]), "3782 822463" + " 10005"]
)
def test_a_valid_card_number_is_redacted(card):
    assert redact(f"Put the order on {card} 12/29.") == f"Put the order on {PLACEHOLDER} 12/29."


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("line_break", ["\n", "\\n"])
def test_a_private_key_goes_even_when_cut_short(closed, line_break):
    begin, end = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
    key = line_break.join([begin, BODY, BODY, *[end] * closed])
    assert redact(f"Here: {key} is the one.") == f"Here: {PLACEHOLDER} is the one."


@pytest.mark.parametrize("text", KEPT)
def test_what_is_not_a_secret_is_kept(text):
    assert redact(text) == text


def test_json_stays_valid_however_deep_the_secret_lies():
    def message(word, card, token):
        arguments = json.dumps({"password": word, "card": card, "note": f"first line\n{token}", "door": 4821})
        return {"role": "assistant", "tool_calls": [{"function": {"arguments": arguments}}]}

    redacted = redact(json.dumps(message('two "odd" words\\', int(CARD), TOKENS[0])))
    assert json.loads(redacted) == message(PLACEHOLDER, PLACEHOLDER, PLACEHOLDER)


def test_code_still_parses():
    code = f"client = Client(api_key=\"{TOKENS[0]}\", password='{WORD}', retries=3)"
    assert [keyword.value.value for keyword in ast.parse(redact(code)).body[0].value.keywords] == [
        PLACEHOLDER,
        PLACEHOLDER,
        3,
    ]


PIECES = [*TOKENS[:2], WORD, CARD, *"password token card is to my a://u: @h".split(), *" \n\"'\\:=,.{}[]"]
MIXTURES = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " "])), max_size=12).map(
    lambda pairs: "".join(piece + gap for piece, gap in pairs)
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MIXTURES)
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(MIXTURES)
def test_a_text_is_redacted_alike_inside_json(text):
    assert json.loads(redact(json.dumps({"content": text}))) == {"content": redact(text)}


def test_a_secret_is_found_wherever_a_stretch_of_the_search_ends(monkeypatch):
    text = "My passwords are safe, as is the compass. The db_pass=Xk29!fjq and my recovery phrase is 7h3-0wl-Fl1es."
    whole = redact(text)
    assert whole.count("[redacted]") == 2
    for stretch in range(1, len(text)):
        monkeypatch.setattr("wdma_core.text.secrets.stated._STRETCH", stretch)
        assert redact(text) == whole
