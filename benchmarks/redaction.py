"""Measures redaction on real transcripts: `python benchmarks/redaction.py FOLDER… [--list]`.

The planted shapes were written with the patterns in view, so they show that known shapes survive
real surroundings, and not how many of the world's secrets are caught.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_letters, ascii_lowercase, digits
from typing import Any

import msgspec

from memlog.agents.claude_code import read_transcript
from memlog.agents.reader import Cursor
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.events import Body
from memlog.exchange.importers.sources import find_files
from memlog.jsonl import Tally

PLANTS = 200
ALPHABETS = {
    "mixed": ascii_letters + digits,
    "base64": ascii_letters + digits + "+/",
    "hex": "0123456789abcdef",
    "upper": "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
    "lower": ascii_lowercase,
    "signs": ascii_letters + digits + "!#$%&*+^",
}
ARMOUR = "-----{} PRIVATE" + " KEY-----"
BEGIN, END = ARMOUR.format("BEGIN"), ARMOUR.format("END")
# «alphabet length» is a random secret.
SHAPES = {
    "vendor keys": ["sk-ant-api03-«mixed 90»", "ghp_«mixed 36»", "AKIA«upper 16»",
                    "AIza«mixed 35»", "xoxb-123456-«mixed 24»", "sk_live_«mixed 24»"],
    "JWTs": ["eyJ«mixed 30».eyJ«mixed 80».«mixed 43»"],
    "private keys": [f"{BEGIN}\n«base64 64»\n«base64 24»\n{END}", f"{BEGIN}\n+«base64 64»\n",
                     f"{BEGIN}\\n«base64 64»\\n{END}"],
    "URLs": ["postgres://app:«mixed 12»@db/app", "https://x.test/?access_token=«hex 32»"],
    "headers and curl": ["Authorization: Bearer «mixed 32»", "Cookie: sid=«hex 32»\n",
                         "curl -u me:«mixed 12» x.test"],
    "assignments and flags": ["API_KEY=«hex 32»", '"client_secret": "«base64 40»"',
                              "\npassword: «lower 10»\n", "--token «mixed 24»"],
    "short names": ["SMTP_PW=«mixed 12»", "-Pdb.pw=«lower 9»", "GH_PAT=«mixed 30»"],
    "in a YAML block": ["password: |\n  «mixed 16»\n"],
    "passwords with signs": ["DB_PASSWORD=«signs 14»", 'password = "«signs 14»"',
                             "\npassword: «signs 14»\n"],
    "prose": ["the password is «mixed 12».", "my API key is «hex 32»,"],
    "known miss: no name or prefix": ["use «hex 32» to sign in", 'login("me", "«mixed 12»")'],
    "known miss: a plain word in prose": ["the password is «lower 9»."],
}  # fmt: skip
WORST_CASES = ("a", "token=", "password: 1a", "-eyJ", "curl ", "://a:", "<private>", BEGIN)


def read_bodies(folders: list[Path]) -> list[Body]:
    events = (e for file in find_files(folders) for e in read_transcript(file, Cursor(), Tally()))
    return list({event.key: event.body for event in events}.values())


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def is_caught(shape: str, host: str, chance: random.Random, *, as_json: bool) -> bool:
    """Caught means that no six characters of the secret are left in a row."""
    secrets = []

    def made_up(slot: re.Match[str]) -> str:
        secrets.append("".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2]))))
        return secrets[-1]

    at = chance.choice([0, *(space.start() for space in re.finditer(r"\s", host))])
    planted = re.sub(r"«(\w+) (\d+)»", made_up, shape)
    text = f"{host[:at]} {planted} {host[at:]}"
    left = Redactor().text(json.dumps(text) if as_json else text)
    pieces = (secret[i : i + 6] for secret in secrets for i in range(len(secret) - 5))
    return not any(piece in left and piece not in host for piece in pieces)


def report_catches(texts: list[str]) -> None:
    chance = random.Random(0)
    hosts = [text for text in texts if len(text) > 200]
    print(f"\nCaught, of {PLANTS} each, as text and as raw JSON")
    for kind, shapes in SHAPES.items():
        plants = [(chance.choice(shapes), chance.choice(hosts)) for _ in range(PLANTS)]
        counts = [
            sum(is_caught(shape, host, chance, as_json=as_json) for shape, host in plants)
            for as_json in (False, True)
        ]
        print(f"  {kind:36}{counts[0]:5}{counts[1]:5}")


def report_alarms(bodies: list[Body], texts: list[str], *, listed: bool) -> None:
    redactor, lines = Redactor(), Counter[str]()
    for text in texts:
        if (redacted := redactor.text(text)) != text:
            after = set(redacted.splitlines())
            lines.update(line for line in text.splitlines() if line not in after)
    screened = [screen(body, redactor) for body in bodies]
    files = [body for body in screened if "[redacted:file]" in repr(body)]
    print(f"\nIn the originals: {lines.total()} lines changed ({len(lines)} distinct)")
    print(f"  {len(files)} calls lost text to a sensitive file")
    print(f"  {sum(screen(b, redactor) != b for b in screened)} events changed when screened again")
    if listed:
        for line, count in lines.most_common():
            print(f"  {count:3} {line[:300]!r}\n      {redactor.text(line)[:300]!r}")
        for body in files:
            print(f"  {repr(body)[:300]}")


def microseconds_a_kb(text: str) -> float:
    redactor, start = Redactor(), time.process_time()
    redactor.text(text)
    return (time.process_time() - start) * 1e9 / len(text)


def report_times(bodies: list[Body], texts: list[str]) -> None:
    redactor, start = Redactor(), time.process_time()
    for body in bodies:
        screen(body, redactor)
    print(f"\nScreening: {len(bodies) / (time.process_time() - start):,.0f} events a CPU second")
    print("CPU microseconds a KB")
    corpus = "\n".join(random.Random(0).sample(texts, len(texts)))
    corpus = re.sub("(?i)<private", "<", corpus)  # an open block would spare the rest
    corpus *= 50_000_000 // len(corpus) + 1
    for size in (2_000, 100_000, 5_000_000, 50_000_000):
        starts = range(0, max(size, 5_000_000), size)
        costs = [microseconds_a_kb(corpus[start : start + size]) for start in starts]
        print(f"  real text, {size:>10,} characters{sum(costs) / len(costs):8.0f}")
    for unit in WORST_CASES:
        costs = [microseconds_a_kb(unit * (size // len(unit))) for size in (50_000, 500_000)]
        print(f"  {unit!r:30} repeated to 50 and 500 KB{costs[0]:8.0f}{costs[1]:8.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--list", action="store_true", help="print what the originals lose")
    options = parser.parse_args()
    bodies = read_bodies(options.folders)
    texts = list(strings_in(msgspec.to_builtins(bodies)))
    if not any(len(text) > 200 for text in texts):
        parser.error("found no text to plant secrets in; name a folder of Claude Code transcripts")
    print(f"{len(bodies):,} events, {sum(map(len, texts)) / 1e6:.1f} million characters")
    report_catches(texts)
    report_alarms(bodies, texts, listed=options.list)
    report_times(bodies, texts)


if __name__ == "__main__":
    main()
