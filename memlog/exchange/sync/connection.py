"""Reaching the server. No message repeats any of SYNC_URL: a typo can put the password anywhere."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from memlog.errors import MemlogError
from memlog.extras import how_to_add

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise MemlogError(f"Syncing needs psycopg. To add it, {how_to_add('sync')}.") from None

Connection = psycopg.Connection[tuple[Any, ...]]

# The URL may override these. With them, a link that dies silently is given up within a minute.
_DEFAULTS: dict[str, Any] = {
    "application_name": "memlog",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}

# A failure to connect has no error code, so libpq's words must tell.
_CAUSES = {
    "password": "it did not accept the user and password",
    "pg_hba.conf": "its pg_hba.conf does not let this machine in",
    'role "': "it has no such user",
    'database "': "it has no such database for this user",
    "resolve host": "its host name is unknown",
    "translate host": "its host name is unknown",
    "timeout expired": "it did not answer in time",
    "refused": "the connection was refused",
    "certificate": "a certificate is missing or not trusted",
    "invalid ": "an option in the URL is not valid",
    "bad value": "an option in the URL is not valid",
    "SSL": "TLS could not be agreed on",
}


@contextmanager
def connect(url: str) -> Iterator[Connection]:
    options: dict[str, Any] = _DEFAULTS | _parse(url) | {"client_encoding": "UTF8"}
    try:
        # Poolers such as PgBouncer may not keep prepared statements.
        db = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
    except (psycopg.Error, ValueError) as error:
        causes = (cause for words, cause in _CAUSES.items() if words in str(error))
        raise MemlogError(
            f"Can't connect to the sync server: {next(causes, 'it is not reachable')}. Check "
            "SYNC_URL, and that the server is running. New events wait here until then."
        ) from None
    with closing(db):
        db.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        try:
            yield db
        except psycopg.OperationalError as error:
            raise MemlogError(
                f"The sync was cut off: {error.diag.message_primary or 'the connection was lost'}. "
                "Nothing is lost, and `memlog sync` goes on from there."
            ) from None
        except psycopg.Error as error:
            raise MemlogError(
                f"The sync server said: {error.diag.message_primary or type(error).__name__}. "
                "Give SYNC_URL a user who may create and write the schema memlog in its database."
            ) from None


def _parse(url: str) -> dict[str, Any]:
    try:
        options = conninfo_to_dict(url.strip())
    except (psycopg.Error, ValueError):
        options = {}
    # An @ or a / that isn't escaped pushes the rest of a password into these.
    if not options or any("@" in str(options.get(part)) for part in ("host", "port", "dbname")):
        raise MemlogError(
            "SYNC_URL is not a PostgreSQL URL. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE,"
            " with any @, / or % in the password as %40, %2F or %25."
        )
    return options
