"""Which home a `db_path` stands for."""

from pathlib import Path

from memlog.home import Home


def home_at(db_path: Path) -> Home:
    """`<home>/memlog.db` is that home. Any other path gets a home of its own beside it."""
    path = db_path.expanduser().absolute()
    around = Home(path.parent)
    return around if path == around.tables else Home(f"{path}.memlog")
