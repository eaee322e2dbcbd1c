"""A topic's background work: search, weigh the results, read them, learn."""

from collections.abc import Sequence

from app.addresses import absolute, cache_key, without_credentials
from app.jobs.tasks import Task
from app.pages.anchors import terms_of_each
from app.pages.queries import RATING, WITH_PAGES_AND_RATINGS
from app.profiles.changes import learn_now, note_evidence
from app.runtime import Runtime
from app.search.acquire import Acquired, IncompleteError, acquire
from app.search.certainty import precision_by_cutoff
from app.search.engine import SearchError
from app.search.subjects import Subject
from app.storage.scope import AnyRow, Scope
from app.storage.tables import LinkKind, links, topics
from app.web.fields import storable


async def run(app: Runtime, task: Task) -> None:
    data = app.db.of(task.user_id)
    topic = await data.read(Scope.get, topics, task.subject)
    if topic.status != "pending":
        return
    found, error = await _search(app, topic)
    if found or not error:
        anchors = [(storable(page.hit.title), storable(page.hit.snippet)) for page in found]
        terms = await app.parsers.run(terms_of_each, anchors, topic.language)
        if not await data.write(_replace_pages, topic, found, terms, app.search.name):
            return
        await app.links.read(links.c.topic_id == topic.id, app.errand(task.user_id), note_evidence)
    await learn_now(app, task.user_id)
    # An edit in the meantime has asked for another run, and the topic is pending until that one ends.
    await app.end(topics, task.user_id, topic.id, error, topics.c.revision == topic.revision)


async def _search(app: Runtime, topic: AnyRow) -> tuple[list[Acquired], str | None]:
    """What was found, and why that is not all."""
    precision = await app.db.of(topic.user_id).read(_engine_precision, app.search.name)
    subjects = [Subject(**fields) for fields in topic.subjects]
    try:
        return await acquire(app.search, subjects, topic.language, precision, result_key), None
    except SearchError as failure:
        found = failure.acquired if isinstance(failure, IncompleteError) else []
        return found, f"{failure} Meanwhile the subjects' own words give verdicts; refresh the topic to try again."


def result_key(url: str) -> int | None:
    """None for a search result that is not a web address."""
    return cache_key(url) if absolute(url) and storable(url) == url else None


def _engine_precision(scope: Scope, engine: str) -> list[float]:
    """From how often the user's ratings agreed with what this engine found for them."""
    query = scope.select(links, links.c.position, links.c.interested, RATING).select_from(WITH_PAGES_AND_RATINGS)
    topic_ids = scope.select(topics, topics.c.id).where(topics.c.engine == engine)
    rows = scope.all(query.where(links.c.topic_id.in_(topic_ids), RATING.is_not(None)))
    return precision_by_cutoff((rank, interested == rating) for rank, interested, rating in rows)


def _replace_pages(scope: Scope, topic: AnyRow, found: Sequence[Acquired], terms: Sequence[bytes], engine: str) -> bool:
    if scope.get(topics, topic.id).revision != topic.revision:
        return False
    scope.change(topics, topic.id, engine=engine)
    scope.run(scope.delete(links).where(links.c.topic_id == topic.id))
    rows = [
        {
            "kind": LinkKind.ACQUIRED,
            "topic_id": topic.id,
            "position": page.rank,
            "url": without_credentials(page.hit.url),
            "key": cache_key(page.hit.url),
            "text": storable(page.hit.title),
            "context": storable(page.hit.snippet),
            "terms": own_terms,
            "interested": page.certainty > 0,
            "weight": abs(page.certainty),
        }
        for page, own_terms in zip(found, terms, strict=True)
    ]
    scope.insert(links, rows)
    return True
