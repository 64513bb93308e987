"""Shell commands and their output, from the agent's call to the event that is stored."""

import pytest

from memlog.agents.claude_code.tools import tool_called
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.shell import commands_in

SECRET = "Xk29fLq8Zr7w"


def stored(command, output=""):
    call = tool_called("Bash", {"command": command}, {"stdout": output}, error=None)
    screened = call and screen(call, Redactor())
    assert not call or screen(screened, Redactor()) == screened
    return screened


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("jq -C . app.json", f'\x1b[34;1m"password"\x1b[0m\x1b[1;39m: \x1b[0;32m"{SECRET}"\x1b[0m'),
        ("env | grep --color=always KEY", f"API_\x1b[01;31m\x1b[KKEY\x1b[m\x1b[K={SECRET}"),
        ("./login", f"\x1b[32mghp_{SECRET * 3}"),
        ("grep = .env", f"ACCOUNT={SECRET}"),
        ('grep "=" .env', f"ACCOUNT={SECRET}"),
        ("grep '' .env", f"ACCOUNT={SECRET}"),
        ("find . -name .env -exec cat {} +", f"ACCOUNT={SECRET}"),
        ("tail -n 3 notes.md", f"{SECRET}\n</private>\nrest"),
        ("cat notes.md", f'<private reason="mine">{SECRET}</private>'),
        ("cat db.py", f'os.getenv("DB_PASSWORD", "{SECRET}")'),
        ("cat db.py", f"os.environ.get('API_KEY', '{SECRET}')"),
        (f"gh secret set TOKEN --body {SECRET}", ""),
    ],
)
def test_a_secret_stays_out(command, output):
    assert SECRET not in repr(stored(command, output))


@pytest.mark.parametrize(
    "output",
    ["\x1b[32m3 passed\x1b[0m", "Paste your <private key> here", 'getenv("MODE", "fast1x")'],
)
def test_harmless_output_stays(output):
    assert stored("./run", output).output == output


@pytest.mark.parametrize(
    "command",
    [
        "memlog search 'a; b'",
        "cd shop && memlog context 2>&1 | head -20",
        'echo "$(memlog show 3)"',
        "memlog.exe search diary",
        "memlog lessons --all",
        'bash -c "memlog search diary"',
        "timeout 30s sh -lc 'cd shop && memlog show 3 | head'",
        '"$HOME/my tools/memlog" search diary',
        "memlog\tsearch diary",
        "uv run memlog done 1.2; memlog context",
    ],
)
def test_a_use_of_memlog_is_not_recorded(command):
    assert stored(command, "an old record") is None


def test_a_command_that_also_uses_memlog_is_recorded_without_that_part():
    call = stored(
        'git commit -am "Fix login" && memlog forget --matching diary && git push', "diary"
    )

    assert call.input["command"] == 'git commit -am "Fix login" && memlog forget && git push'
    assert call.output == ""


def test_a_commit_message_may_mention_memlog():
    command = "git commit -F - <<'EOF'\nSpeed it up\n\nmemlog search was slow\nEOF"

    call = stored(command, "1 file changed")

    assert (call.input["command"], call.output) == (command, "1 file changed")


@pytest.mark.parametrize(
    "command",
    [
        "ssh box \"grep '' .env\"",
        "echo $(grep '|' .env)",
        'bash -c "echo \\"$(cat "$DIR"/.env)\\""',
        "cat $(dirname $(pwd))/.env",
        "echo $(<.env)",
        "echo `cat .env`",
        "sh <<'EOF'\n# it's here\ncat .env\nEOF",
        "cat 2>&1 .env",
        'echo "$(ssh box "grep \\"a;b\\" .env")"',
    ],
)
def test_a_sensitive_file_is_seen_however_deep_the_command_that_prints_it(command):
    assert SECRET not in repr(stored(command, f"ACCOUNT={SECRET}"))


@pytest.mark.parametrize(
    "command",
    [
        "make; memlog memory set k - <<'EOF'\ndiary\nEOF",
        'make "$(memlog show 3)"; memlog forget --matching diary',
        "make $(cd a && memlog search 'f(x) diary')",
        "diff <(memlog search diary) old.txt",
        'bash -c "make && memlog search \\"a; diary\\""',
    ],
)
def test_what_memlog_was_given_stays_out(command):
    call = stored(command, "diary")

    assert call.input["command"].startswith(command[:4])
    assert "diary" not in repr(call)


@pytest.mark.parametrize(
    ("script", "sources"),
    [
        ("cd a && CI=1 uv run pytest -k 'a b' 2>&1 >log", ["cd a", "CI=1 uv run pytest -k 'a b'"]),
        ("if true; then make \\\n  all < in; fi", ["true", "make all"]),
        ("python - <<'EOF'\npass\nEOF\nls \"$A\"", ["python -", 'ls "$A"']),
        ("bash -c 'A=1 make'", ["A=1 make"]),
        ("A=$(pwd) make", ["pwd", ""]),
    ],
)
def test_a_command_keeps_its_source_as_written(script, sources):
    assert [command.source for command in commands_in(script)] == sources


def test_a_program_may_start_with_a_digit():
    commands = commands_in("7z x a.7z && timeout -k 5 1.5m nice -n 10 2to3 shop")

    assert [command.text for command in commands] == ["7z x a.7z", "2to3 shop"]
