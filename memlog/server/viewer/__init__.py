"""The dashboard: one page, its static files, and JSON routes that serve it alone."""

from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount, Route

from memlog.server.viewer import browsing, editing, health, page, settings, stream

_API = [*browsing.ROUTES, *editing.ROUTES, *health.ROUTES, *settings.ROUTES, *stream.ROUTES]
_HARDENED = [Middleware(page.Hardened)]

ROUTES: list[BaseRoute] = [
    Route("/", page.index, middleware=_HARDENED),
    Mount("/viewer/api", routes=_API, middleware=_HARDENED),
    Mount("/viewer/static", page.static_files(), middleware=_HARDENED),
]
