"""Ratings teach at once by whatever is known of the page, and again when it has been read."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, exists, func, select

from app.addresses import cache_key
from app.jobs.tasks import Task
from app.pages import cache
from app.pages.anchors import terms_of_each
from app.pages.page import Page, supplied_page
from app.pages.queries import PROBLEM, SOURCE, WAITING, WITH_PAGES
from app.problems import Problem
from app.profiles.changes import note_evidence, start_training
from app.profiles.late_pages import read_and_learn
from app.ratings.schemas import NewRating, Rating
from app.runtime import Runtime
from app.storage.scope import AnyRow, AnySelect, Scope
from app.storage.tables import LinkKind, links, now, pages
from app.web.fields import Listing

_RATINGS = links.c.kind == LinkKind.RATING
_TITLE = func.coalesce(func.nullif(links.c.text, ""), pages.c.title, "").label("title")

UNFINISHED = select(links.c.user_id, links.c.key).where(_RATINGS, WAITING)


async def rate(app: Runtime, user_id: int, new: NewRating) -> Rating:
    key, title, language = cache_key(new.url), new.title or "", new.language or ""
    (terms,) = await app.parsers.run(terms_of_each, [(title, "")], language)
    supplied = None
    if new.text and new.text.strip():
        supplied = await app.parsers.run(supplied_page, key, user_id, title, new.text, language)

    def save(scope: Scope) -> Rating:
        app.rates.check_pending("ratings", scope.count(links, _RATINGS, WAITING))
        if not scope.count(links, _rating_of(key)):
            anchor = {"text": title, "context": "", "terms": terms} | _already_known(scope, key)
            scope.add(links, kind=LinkKind.RATING, url=new.url, key=key, weight=1.0, **anchor)
        scope.run(scope.update(links).where(_rating_of(key)).values(interested=new.interested, rated_at=now()))
        if supplied:
            _keep_supplied(scope, supplied)
        note_evidence(scope)
        return Rating.model_validate(scope.first(_views(scope).where(links.c.key == key)))

    rating = await app.db.of(user_id).write(save)
    await start_training(app, user_id)
    if rating.source == "anchor" and not rating.problem:
        await app.jobs.submit(Task("rating", user_id, str(key)))
    return rating


async def unrate(app: Runtime, user_id: int, url: str) -> None:
    def delete(scope: Scope, key: int) -> None:
        if scope.run(scope.delete(links).where(_rating_of(key))):
            _drop_unused_text(scope, key)
            note_evidence(scope)

    await app.db.of(user_id).write(delete, cache_key(url))
    await start_training(app, user_id)


async def answer_for(app: Runtime, user_id: int, url: str) -> bool | None:
    def load(scope: Scope) -> AnyRow | None:
        return scope.first(scope.select(links, links.c.interested).where(_rating_of(cache_key(url))))

    rating = await app.db.of(user_id).read(load)
    return rating.interested if rating else None


async def listing(app: Runtime, user_id: int, limit: int, offset: int) -> Listing[Rating]:
    def load(scope: Scope) -> Listing[Rating]:
        rows = scope.all(_views(scope).order_by(links.c.rated_at.desc()).limit(limit).offset(offset))
        return Listing(items=[Rating.model_validate(row) for row in rows], total=scope.count(links, _RATINGS))

    return await app.db.of(user_id).read(load)


async def run(app: Runtime, task: Task) -> None:
    """The subject is the rated page's key."""
    await read_and_learn(app, _rating_of(int(task.subject)), WAITING, app.errand(task.user_id))


async def give_up(app: Runtime, task: Task, cause: str) -> None:
    def mark(scope: Scope) -> None:
        waiting = scope.update(links).where(_rating_of(int(task.subject)), WAITING)
        scope.run(waiting.values(problem=Problem.TOO_COMPLEX))

    await app.db.of(task.user_id).write(mark)


def _rating_of(key: int) -> ColumnElement[bool]:
    return and_(_RATINGS, links.c.key == key)


def _views(scope: Scope) -> AnySelect:
    columns = (links.c.url, _TITLE, links.c.interested, links.c.rated_at, SOURCE, PROBLEM)
    return scope.select(links, *columns).select_from(WITH_PAGES).where(_RATINGS)


def _already_known(scope: Scope, key: int) -> dict[str, Any]:
    """The link as the user last met it, with the page that it led to then."""
    met = scope.select(links, links.c.text, links.c.context, links.c.terms, pages.c.id.label("page_id"))
    met = met.select_from(WITH_PAGES).where(links.c.kind.in_(list(LinkKind)), links.c.key == key)
    row = scope.first(met.order_by(links.c.id.desc()).limit(1))
    return row._asdict() if row else {}


def _keep_supplied(scope: Scope, page: Page) -> None:
    cache.store(scope.connection, [page], timedelta(0), scope.user_id)
    scope.run(scope.update(links).where(_rating_of(page.key)).values(page_id=page.id, problem=None, retry_at=None))
    _drop_unused_text(scope, page.key)


def _drop_unused_text(scope: Scope, key: int) -> None:
    """A page that came with an archive is the user's own too, and a labelled snapshot may need it."""
    scope.run(scope.delete(pages).where(pages.c.key == key, ~exists().where(links.c.page_id == pages.c.id)))
