"""Words that programmers use for one subject, which a general embedding model keeps far apart."""

from collections.abc import Iterable
from functools import cache

from memlog.recall.search.terms import Term
from memlog.words import tokens

# Each word before a colon also finds the others of its line. Those after it are too specific, or
# too ambiguous, to stand for the subject: `database` finds `postgres`, but not the reverse.
_SUBJECTS = """
login signin logon auth authentication: jwt oauth oidc sso saml password credentials logout
permission authorization: rbac acl forbidden privilege
signup registration: onboarding
security vulnerability: cve xss csrf injection exploit
encryption crypto: aes rsa cipher decrypt
certificate cert tls ssl: https
bug issue problem defect: fix bugfix broken regression
crash: panic segfault traceback exception
flaky intermittent nondeterministic: race
hang freeze stuck: deadlock timeout
slow performance perf latency: speedup bottleneck faster optimize
leak: oom
concurrency concurrent: mutex thread goroutine race deadlock
database db: sql sqlite postgres postgresql mysql mongodb orm
postgres postgresql: psql
migration: alembic flyway
cache: redis memcached memoize lru
queue broker: kafka rabbitmq sqs celery
deploy deployment rollout: helm terraform
container: docker dockerfile podman
kubernetes k8s: kubectl helm
ci: jenkins circleci workflow
dependency deps: lockfile dependabot requirements
bundler: webpack vite rollup esbuild
lint linter: eslint ruff flake8 clippy golangci
formatter: prettier gofmt rustfmt
typecheck: mypy pyright tsc
config configuration settings: dotenv
env environment:
docs documentation: readme docstring
logging logger: syslog
monitoring observability telemetry: metrics prometheus grafana sentry tracing
api endpoint: graphql grpc openapi
network networking: dns tcp socket proxy
throttle ratelimit: backoff 429
ui frontend: css html layout
styling stylesheet: css scss tailwind
accessibility a11y: aria
i18n internationalization localization l10n translation: locale
payment billing: stripe paypal invoice refund
email mail: smtp imap
schedule scheduler: cron crontab
timezone tz: utc dst
encoding charset: unicode utf8 mojibake
serialization: json protobuf pickle marshal
image picture photo: png jpeg jpg svg thumbnail
delete remove:
undo revert rollback:
upgrade bump:
refactor cleanup restructure:
repo repository:
directory folder dir:
argument arg parameter param:
javascript js:
typescript ts:
"""


def related(word: Term) -> list[Term]:
    return [tuple(tokens(other)) for other in _by_word().get(word, ())]


def spelled_out(words: Iterable[Term]) -> str:
    """All that is related to these words, as text."""
    return " ".join(other for word in words for other in _by_word().get(word, ()))


@cache
def _by_word() -> dict[Term, list[str]]:
    found: dict[Term, list[str]] = {}
    for line in _SUBJECTS.strip().splitlines():
        names, specifics = map(str.split, line.split(":"))
        for name in names:
            others = [other for other in names + specifics if other != name]
            found.setdefault(tuple(tokens(name)), []).extend(others)
    return found
