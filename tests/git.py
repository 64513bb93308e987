"""Real repositories."""

import subprocess
from pathlib import Path


def git(folder, *arguments):
    who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    command = ["git", *who, "-C", str(folder), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, subject, **files):
    """Keywords name Python files."""
    for name, text in files.items():
        Path(folder, f"{name}.py").write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", subject)


def repository(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-b", "main")
    commit(folder, f"Start {folder}", **files)
    return folder
