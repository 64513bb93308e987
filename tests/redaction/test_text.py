import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlog.capture.redaction.redactor import Redactor

redact = Redactor().text

RANDOM = "q7Lm2Xv9" + "Rt4Bn8Kw" + "3Zc6Hd1P" + "y5Gf0JsA" + "e9Uo2Ti7"
WEAK = "hunter" + "2"
LINE = (RANDOM * 2)[:64]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("prefix", "rest", "kind"),
    [
        ("sk-ant-", "api03-" + RANDOM, "api-key"),
        ("sk-", RANDOM, "api-key"),
        ("hf_", RANDOM, "api-key"),
        ("ghp_", RANDOM, "github-token"),
        ("github_pat_", RANDOM, "github-token"),
        ("glpat-", RANDOM, "gitlab-token"),
        ("AKIA", RANDOM[:16].upper(), "aws-key"),
        ("AIza", RANDOM[:35], "google-key"),
        ("xoxb-", "1234-" + RANDOM, "slack-token"),
        ("sk_live_", RANDOM, "stripe-key"),
        ("npm_", RANDOM, "registry-token"),
        ("eyJ", f"{RANDOM}.eyJ{RANDOM}.{RANDOM}", "jwt"),
    ],
)
@pytest.mark.parametrize("around", ["{}", "İ 密 {}, then", "a\\n{}\\n", "API_KEY={}", "\x1b[2J {}"])
def test_a_vendors_token_leaves_a_marker_of_its_kind(prefix, rest, kind, around):
    assert redact(around.format(prefix + rest)) == around.format(f"[redacted:{kind}]")


SETTINGS = [
    ("postgres://app:@@@db:5432/app", "p@ss" + "w0rd", "password"),
    ("redis://:@@@cache", WEAK, "password"),
    ("https://x.test/?a=1&access_token=@@&b=2", RANDOM, "token"),
    ("curl -H 'Authorization: Bearer @@' x.test", RANDOM, "authorization"),
    ('{"Authorization": "Basic @@"}', "dXNlcjpw" + "YXNz", "authorization"),
    ("Cookie: @@\nHost: x", f"theme=dark; sid={RANDOM}", "cookie"),
    ("curl -s -u admin:@@ x.test", "swordfish", "password"),
    ("mysql -u root -p@@ app", WEAK, "password"),
    ("deploy --password @@ --verbose", "swordfish", "password"),
    ("deploy --api-key=@@", RANDOM, "api-key"),
    ("export DB_PASSWORD=@@ && run", "swordfish", "password"),
    ("PGPASSWORD=@@ psql", "a&b;c" + "9!x", "password"),
    ("AWS_SECRET_ACCESS_KEY=@@", f"/{RANDOM}+x", "api-key"),
    ("BOT_TOKEN=@@", f"{RANDOM}.Gabcde.{RANDOM}", "token"),
    ("DB_PASSWORD=@@", "sword.fish", "password"),
    ("SMTP_PW=@@ pytest", "swordfish", "password"),
    ("./gradlew test -Pdb.pw=@@", WEAK, "password"),
    ("mvn -Dspring.datasource.password=@@ verify", "sword.fish", "password"),
    ("./gradlew -Ppw=@@", RANDOM, "password"),
    ('{"adminPw": "@@"}', "swordfish", "password"),
    ("DBPW=@@", WEAK, "password"),
    ("REGISTRY_PSW=@@", WEAK, "password"),
    ("keytool -list -storepass @@", WEAK, "password"),
    ("GH_PAT=@@", RANDOM, "token"),
    ("deploy --tok=@@", RANDOM, "token"),
    ("password: |\n  @@\nport: 1", WEAK, "password"),
    ("MAPS_KEY=@@", RANDOM, "api-key"),
    ("db:\n  password: @@\n  port: 1", "swordfish", "password"),
    ("- name: API_KEY\n  value: @@", RANDOM, "api-key"),
    ('{"name":"API_KEY","value":"@@"}', RANDOM, "api-key"),
    ('{"clientSecret": "@@", "id": 1}', 'ab\\"' + "cd", "secret"),
    ("passphrase = '@@'", "correct horse battery staple", "password"),
    ('env["TOKEN"] = "@@"', RANDOM, "token"),
    ('api_key: str = "@@"', RANDOM, "api-key"),
    ('secret = "@@"', RANDOM * 50, "secret"),
    ("<password>@@</password>", "swordfish", "password"),
    ("Server=db;Password=@@;User Id=sa", WEAK, "password"),
    ("CREATE USER app PASSWORD '@@';", WEAK, "password"),
    ("The password is @@.", WEAK, "password"),
    ("the password for the staging db is `@@`", WEAK, "password"),
    ("my API key is @@, keep it", RANDOM, "api-key"),
]


@pytest.mark.parametrize(("setting", "secret", "kind"), SETTINGS)
def test_only_the_secret_goes_from_its_setting(setting, secret, kind):
    text, expected = (setting.replace("@@", it, 1) for it in (secret, f"[redacted:{kind}]"))
    assert redact(text) == expected
    assert redact(json.dumps({"text": text})) == json.dumps({"text": expected})


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fa5ffa0c1d2e3f4a5b6c7d8e9f00112233445566",
        '{"key": "533ee93b-c84f-4979-9de0-3e4a5935202f"}',
        "token = get_token()",
        "max_tokens: 100",
        'HEX_PAT = "[0-9a-f]{1,4}"',
        "PW_WORKERS=4 OLDPWD=/tmp/a1 user_pw = getpass() --config_path=conf2/app.yml",
        "sorted(rows, key=lambda row: row.id)",
        "def login(password: str, token: Token | None = None):",
        "  password: string;",
        "connect(password=password, api_key=settings.api_key2)",
        "password = other",
        "secret = hashlib.sha256(seed).hexdigest()",
        "--- PASS: TestRetriesOn503 (0.01s)",
        "the --password option, or OPENAI_API_KEY=sk-...",
        'password = input("Password: ")',
        'print("token=" + token + "!")',
        "API_KEY=$API_KEY PASSWORD=${DB_PASSWORD} TOKEN=$(gh auth token)",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=your-api-key-here SECRET=<secret> PASSWORD=********",
        "Authorization: Bearer $TOKEN",
        "postgres://user:password@localhost and http://localhost:3000/@vite/client",
        "PASSWORD_FILE=/run/secrets/db1 PWD=/home/dev/app2",
        '{"password": "Enter your password"}',
        "The password is required, and the token is expired.",
        "docker login --password-stdin; mkdir -p out; mysql -p app",
        "sk-spinner-double-bounce-child task-0123456789abcdef01234567",
        f'if line == "{BEGIN}":\n    parse(line)',
        "Put <private key> here, and a lone </private> there.",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "block",
    [
        f"{BEGIN}\n{LINE}\n{LINE}\nAb==\n{END}",
        f"{BEGIN}\\n{LINE}\\nAb==\\n{END}",
        f"{BEGIN}\r\nProc-Type: 4,ENCRYPTED\r\n\r\n{LINE}\r\n{END}",
        f"{BEGIN}\n+{LINE}\n+{LINE}\n+{END}",
        f"{BEGIN}\n{LINE}\n{LINE[:11]}",
        f"{BEGIN}\n{LINE[:11]}",
        f"{LINE}\n{LINE}\nAb==\n{END}",
    ],
)
def test_a_private_key_goes_whole_or_in_part(block):
    assert redact(f"it was:\n{block}\nand so on") == "it was:\n[redacted:private-key]\nand so on"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a<private>x</private>b<PRIVATE>\ny</Private>c", "abc"),
        ("a<private>x<private>y</private>z</private>b", "ab"),
        ("a<private>x<private>y</private>z", "a"),
        ("a<pri<private></private>vate>x", "a"),
        ("a\\u003cprivate\\u003ex\\u003c\\/private\\u003eb", "ab"),
    ],
)
def test_private_text_goes_with_its_tags(text, expected):
    assert redact(text) == expected


def test_a_nul_becomes_a_replacement_character():
    assert redact("a\0b") == "a\ufffdb"


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"ACME-\d+", "see ACME-12.", "see [redacted:custom]."),
        (r"red|pass", "[redacted:password] red", "[redacted:password] [redacted:custom]"),
        (r"\w+\s*$", "one two", "one [redacted:custom]"),
        (r"x*", "a x", "a x"),
        (r"\b", "a x", "a x"),
    ],
)
def test_a_users_pattern_matches_outside_markers(pattern, text, expected):
    assert Redactor([pattern]).text(text) == expected


PIECES = [
    *("password", "TOKEN", "--secret", "Cookie", "Authorization", "Bearer ", " is ", "://", "@"),
    *("=", ": ", " ", "\n", '"', "'", '\\"', "<private>", "</private>", "[redacted:token]"),
    *("ghp_", "curl -u ", "a", RANDOM, WEAK, BEGIN, END),
]


@settings(deadline=None, max_examples=300, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
    st.lists(st.sampled_from([r"\w+", r".", r"^.{5}", r"\]", r"\b\w", r"(?s).+"]), max_size=2),
)
def test_redacting_twice_changes_nothing(text, patterns):
    redactor = Redactor(patterns)
    once = redactor.value([text, {"password": text, "Cookie": text}])
    assert redactor.value(once) == once


def test_values_under_secret_names_go_at_any_depth():
    value = {
        "db": [{"password": "swordfish", "port": 5432, "max_tokens": 100, "token": "comma"}],
        "env": [{"name": "API_KEY", "value": RANDOM}, {"name": "MODE", "value": RANDOM}],
        "headers": {"Authorization": f"Bearer {RANDOM}", "Cookie": f"a=b; sid={RANDOM}"},
        "ghp_" + RANDOM: {"passcode": 123456, "secret": "$SECRET"},
    }
    assert Redactor().value(value) == {
        "db": [
            {"password": "[redacted:password]", "port": 5432, "max_tokens": 100, "token": "comma"}
        ],
        "env": [
            {"name": "API_KEY", "value": "[redacted:api-key]"},
            {"name": "MODE", "value": RANDOM},
        ],
        "headers": {
            "Authorization": "Bearer [redacted:authorization]",
            "Cookie": "[redacted:cookie]",
        },
        "[redacted:github-token]": {"passcode": "[redacted:password]", "secret": "$SECRET"},
    }


def test_what_is_nested_too_deep_becomes_a_marker():
    value = []
    for _ in range(5000):
        value = [value]
    assert json.dumps(Redactor().value(value)) == "[" * 32 + '"[redacted:too-deep]"' + "]" * 32
