"""A service beside the benchmark's web, and ways to time and weigh it."""

import time
from contextlib import closing, contextmanager
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from tests.benchmarks import inputs
from tests.support.databases import scratch_database
from tests.support.service import Service


@contextmanager
def running_service(postgres_url, web_port):
    with (
        TemporaryDirectory() as folder,
        scratch_database(folder, postgres_url) as database,
        closing(Service(folder, database, searxng_url=f"http://{inputs.HOSTS[0]}:{web_port}")) as service,
    ):
        yield service.start()


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    outcome = action(*arguments, **options)
    elapsed = time.perf_counter() - start
    if isinstance(outcome, dict):  # work that fails is quick, and must not pass for a figure
        assert outcome.get("status") != "pending" or "links" in outcome, outcome  # but a verdict may be provisional
        assert not any(work.get("error") for work in [outcome, *outcome.get("users", [])]), outcome
    return elapsed


def duration(*samples):
    """The median, in a unit that suits it."""
    value = median(samples)
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.0f} ms" if value >= 0.02 else f"{1000 * value:.1f} ms"


def memory(service):
    """The resident size of the service and its children, with shared libraries counted in each."""
    main = psutil.Process(service.process.pid)
    return f"{sum(process.memory_info().rss for process in [main, *main.children(recursive=True)]) / 2**20:.0f} MB"
