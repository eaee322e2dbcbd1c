"""What a process does by the clock."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

from app.accounts.tokens import drop_expired
from app.errors import UnavailableError
from app.jobs.memory import release_freed_memory
from app.pages.eviction import evict
from app.runtime import Runtime
from app.scans.snapshots import expire_some
from app.storage.host_waits import drop_past_waits
from app.work.jobs import unfinished

_IDLE_SECONDS = 20

log = logging.getLogger(__name__)


@asynccontextmanager
async def upkeep(app: Runtime) -> AsyncIterator[None]:
    chores = [(free_memory, 10), *([(resume, 10), (tidy, 600)] if app.settings.embedded_worker else [])]
    async with asyncio.TaskGroup() as group:
        loops = [group.create_task(_repeat(app, chore, seconds)) for chore, seconds in chores]
        try:
            yield
        finally:
            for loop in loops:
                loop.cancel()


async def resume(app: Runtime) -> None:
    """Picks up whatever a crash or an outage left behind, and late pages whose time has come."""
    await app.jobs.resume(await app.db.read(unfinished))


async def free_memory(app: Runtime) -> None:
    app.models.drop_idle()
    await app.trainers.rest(_IDLE_SECONDS)
    if await app.parsers.rest(_IDLE_SECONDS):  # a busy process would only ask for its memory again
        release_freed_memory()


async def tidy(app: Runtime) -> None:
    while await app.db.write(expire_some, timedelta(days=app.settings.scan_retention_days)):
        pass
    await app.db.write(drop_expired)
    if not app.db.is_sqlite:
        await app.db.write(drop_past_waits)
    await evict(app.db, app.settings.cache_megabytes)


async def _repeat(app: Runtime, chore: Callable[[Runtime], Awaitable[None]], seconds: float) -> None:
    while True:
        try:
            await chore(app)
        except UnavailableError:
            pass  # its cause is in the log already
        except Exception:
            log.exception("The chore %s failed", chore.__name__)
        await asyncio.sleep(seconds)
