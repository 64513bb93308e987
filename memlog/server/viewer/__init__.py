"""The dashboard: one page, its static files, and JSON routes that serve it alone."""

from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount, Route

from memlog.server.viewer import (
    browsing,
    context,
    editing,
    forgetting,
    health,
    knowledge,
    page,
    sessions,
    settings,
    stream,
)

_PARTS = (browsing, context, editing, forgetting, health, knowledge, sessions, settings, stream)
_API = [route for part in _PARTS for route in part.ROUTES]
_HARDENED = [Middleware(page.Hardened)]

ROUTES: list[BaseRoute] = [
    Route("/", page.index, middleware=_HARDENED),
    *(Route(f"/{view}{rest}", page.to_view) for view in page.VIEWS for rest in ("", "/{_:path}")),
    Mount("/viewer/api", routes=_API, middleware=_HARDENED),
    Mount("/viewer/static", page.static_files(), middleware=_HARDENED),
]
