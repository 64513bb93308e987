from memlog.home import Home


def run(home: Home) -> float | None:
    return None
