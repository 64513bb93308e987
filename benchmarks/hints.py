"""How often the hint about an earlier fix speaks: python -m benchmarks.hints FOLDER [--list]

FOLDER holds transcripts. Each failed command is given only what had happened before it.
"""

import argparse
import tempfile
from pathlib import Path

from memlog.context.fixes import known_fix
from memlog.context.lines import as_text
from memlog.log.store import EventLog
from memlog.projections.store import open_tables
from tests.sandbox import Sandbox

_FAILED = "SELECT * FROM observations WHERE action = 'run' AND outcome = 'failed' ORDER BY at"
_NEXT = "SELECT title FROM observations WHERE session_id = ? AND at > ? ORDER BY at LIMIT 8"


def hint_for(db, log, failure):
    turn = failure["session_id"], failure["prompt_number"]
    return as_text(known_fix(db, log, failure["project_id"], failure["error"], turn, failure["at"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="each hint, and what the agent did")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Sandbox(scratch) as box:
        box.run("import", options.folder.resolve())
        with open_tables(box.home.tables) as db, EventLog(box.home) as log:
            failures = db.execute(_FAILED).fetchall()
            hints = [
                (failure, hint) for failure in failures if (hint := hint_for(db, log, failure))
            ]
            for failure, hint in hints if options.list else ():
                print(f"#{failure['id']} {failure['title']}\n{failure['error']}\n{hint}\nThen:")
                for (title,) in db.execute(_NEXT, (failure["session_id"], failure["at"])):
                    print(f"  {title}")
                print()
    errors = [failure["error"] for failure in failures if failure["error"]]
    print(f"{len(failures)} failed commands, {len(errors)} with an error that can be recognised")
    print(f"{len(errors) - len(set(errors))} repeat an earlier error, and {len(hints)} get a hint")


if __name__ == "__main__":
    main()
