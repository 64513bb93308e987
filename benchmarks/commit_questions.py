"""Make a recall set of real sessions: python benchmarks/commit_questions.py HISTORIES FOLDER

HISTORIES holds `<project>/<session>.jsonl` in Claude Code's format. Each commit's subject becomes a
question, whose answer is the session that made it. Records that would give it away are left out.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

# What git prints for a commit, as it stands within a JSON string.
_COMMITTED = re.compile(r'\[[\w./-]+ [0-9a-f]{7,}\] ((?:[^"\\]|\\[^n]){12,})')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    questions = []
    for project in filter(Path.is_dir, sorted(options.histories.iterdir())):
        texts = {path: path.read_text("utf-8") for path in sorted(project.glob("*.jsonl"))}
        made_by = defaultdict(list)
        for path, text in texts.items():
            for subject in dict.fromkeys(_COMMITTED.findall(text)):
                made_by[subject].append(path.stem)
        (target := options.folder / "transcripts" / project.name).mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            telling = ["git commit", *(subject for subject in made_by if subject in text)]
            kept = (line for line in text.split("\n") if not any(each in line for each in telling))
            (target / path.name).write_text("\n".join(kept), "utf-8")
        questions += (
            {"project": project.name, "question": json.loads(f'"{subject}"'), "sessions": sessions}
            for subject, sessions in made_by.items()
        )
    lines = (json.dumps({"id": str(n), **each}) + "\n" for n, each in enumerate(questions))
    (options.folder / "questions.jsonl").write_text("".join(lines), "utf-8")
    print(f"Wrote {len(questions)} questions.")


if __name__ == "__main__":
    main()
