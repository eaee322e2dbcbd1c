"""The way of a scan: links to stories, stories to pages, pages to a verdict."""

from functools import partial
from time import monotonic

from app.addresses import MAX_ADDRESS
from app.errors import TooLargeError
from app.jobs.children import ChildFailedError
from app.jobs.tasks import Task
from app.problems import UnreadableError
from app.profiles.changes import forget, profile_of, start_training
from app.reading.candidates import Candidate
from app.reading.stories import Story, choose_stories
from app.runtime import Runtime
from app.scans import snapshots, verdicts
from app.scans.schemas import NewScan, Scan, ScanSummary, SeenLink
from app.storage.scope import Scope
from app.storage.tables import links, new_id, now, scans
from app.web.fields import Listing


async def submit(app: Runtime, user_id: int, new: NewScan, wait: float = 0) -> Scan:
    app.rates.spend("scans", user_id)
    data, title, stories = app.db.of(user_id), new.title or "", None
    if new.links is not None:
        stories = await _stories_among(app, new.url, new.links, new.language or "")
        if not stories:
            return await _unstored(app, user_id, new)

    def accept(scope: Scope) -> snapshots.Stored:
        app.rates.check_pending("scans", snapshots.count_pending(scope))
        if stories is None:
            return snapshots.Stored(scope.add(scans, url=new.url, title=title).id, to_read=True)
        return snapshots.store(scope, new.url, title, stories)

    stored = await data.write(accept)
    if wait:
        await _follow_up(app, user_id, stored)
        return await get(app, user_id, stored.id, wait)
    try:
        return await get(app, user_id, stored.id)  # first, or the answer would queue behind its own fetches
    finally:
        await _follow_up(app, user_id, stored)


async def get(app: Runtime, user_id: int, scan_id: str, wait: float = 0) -> Scan:
    data, until = app.db.of(user_id), monotonic() + wait
    known = None

    async def ended() -> bool:
        nonlocal known
        known = await data.glance(verdicts.load_if_ended, scan_id)
        return known is not None

    if wait > 0:
        await app.signals.until(scan_id, ended, wait)
    known = known or await data.glance(verdicts.load, scan_id)
    # A bare address may have led to another snapshot, which is still being read.
    if known.scan.id != scan_id and known.scan.status == "pending":
        return await get(app, user_id, known.scan.id, until - monotonic())
    return await verdicts.judge(app, known)


async def listing(app: Runtime, user_id: int, limit: int, offset: int, *, labelled: bool) -> Listing[ScanSummary]:
    """Newest first: by when they were labelled, or else by when they were seen."""
    shown = scans.c.labelled_at.is_not(None) if labelled else scans.c.same_as.is_(None)
    moment = scans.c.labelled_at if labelled else scans.c.seen_at

    def load(scope: Scope) -> Listing[ScanSummary]:
        rows = scope.all(scope.select(scans).where(shown).order_by(moment.desc()).limit(limit).offset(offset))
        return Listing(items=[ScanSummary.model_validate(row) for row in rows], total=scope.count(scans, shown))

    return await app.db.of(user_id).read(load)


async def label(app: Runtime, user_id: int, scan_id: str, interested: bool | None) -> None:
    await _follow_up(app, user_id, await app.db.of(user_id).write(snapshots.set_label, scan_id, interested))


async def remove(app: Runtime, user_id: int, scan_id: str) -> None:
    scan = await app.db.of(user_id).read(snapshots.original, scan_id)
    await forget(app, user_id, scans, scan.id)


async def run(app: Runtime, task: Task) -> None:
    data, errand, started = app.db.of(task.user_id), app.errand(task.user_id), monotonic()
    scan = await data.glance(Scope.get, scans, task.subject)
    if scan.status != "pending":
        return
    read = partial(app.links.read, links.c.scan_id == scan.id, errand, partial(snapshots.complete, scan_id=scan.id))
    if scan.fingerprint is None:
        try:
            index = await app.pages.read_index(scan.url, errand)
        except UnreadableError as error:
            await app.end(scans, task.user_id, scan.id, str(error))
            return
        async with app.links.head_start(snapshots.to_read(index.stories), errand) as begun:
            stored = await data.write(snapshots.fill, scan.id, index.title, index.stories)
            if stored.id == scan.id and stored.to_read:
                stored = (await read(begun=begun))._replace(cache_hits=stored.cache_hits)
    else:
        stored = await read()
    await app.signals.announce(scan.id)
    await _follow_up(app, task.user_id, stored)
    app.metrics.scan_seconds.observe(monotonic() - started)


async def _stories_among(app: Runtime, url: str, seen: list[SeenLink], language: str) -> list[Story]:
    candidates = [
        Candidate(link.url, link.text, link.context or "", link.place or "")
        for link in seen
        if len(link.url) <= MAX_ADDRESS
    ]
    try:
        return await app.parsers.run(choose_stories, url, candidates, language)
    except (ChildFailedError, MemoryError) as error:
        raise TooLargeError("These links hold too much text to sort through in time. Send fewer of them.") from error


async def _follow_up(app: Runtime, user_id: int, stored: snapshots.Stored) -> None:
    app.metrics.cache_hits.inc(stored.cache_hits)
    if stored.to_read:
        await app.jobs.submit(Task("scan", user_id, stored.id))
    if stored.to_learn:
        await start_training(app, user_id)
    if stored.late_pages:
        await app.jobs.submit(Task("late", user_id, stored.id))


async def _unstored(app: Runtime, user_id: int, new: NewScan) -> Scan:
    """Nothing is kept of a page without stories: it may be anything that the user happened to open."""
    scan = ScanSummary(
        id=new_id(), status="complete", error=None, url=new.url, title="", label=None, labelled_at=None, seen_at=now()
    )
    return await verdicts.judge(app, verdicts.Known(scan, [], await app.db.of(user_id).read(profile_of)))
