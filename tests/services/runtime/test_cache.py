import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
import redis

from harness.stores import free_port
from harness.workers import until
from services.runtime import cache

RUN = SimpleNamespace(pin="run")


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    port = free_port()
    words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        until(lambda: "Ready to accept" in server.stdout.readline())
        yield f"redis://127.0.0.1:{port}/0"
        server.kill()


@pytest.fixture
def start_process(monkeypatch):
    """Begin as a new process with this COLOAD_CACHE would."""

    def start(place):
        monkeypatch.setenv("COLOAD_CACHE", str(place))
        cache.views.cache_clear()

    yield start
    cache.views.cache_clear()


def view(value):
    return cache.cached(RUN, ("view",), lambda: value)


@pytest.mark.parametrize(
    ("place", "is_shared"), [("memory", False), ("tmp_path", True), ("redis_url", True)]
)
def test_a_view_is_kept_where_the_setting_says(request, start_process, place, is_shared):
    place = request.getfixturevalue(place) if is_shared else place
    start_process(place)
    assert (view(1), view(2)) == (1, 1)
    start_process(place)
    assert view(3) == (1 if is_shared else 3)
    cache.forget_everything()
    assert view(4) == 4


def test_forgetting_spares_what_others_keep_in_the_same_place(start_process, redis_url, tmp_path):
    redis.from_url(redis_url).set("theirs", "kept")
    (tmp_path / "theirs.txt").write_text("kept")
    for place in (redis_url, tmp_path):
        start_process(place)
        view(1)
        cache.forget_everything()
    assert redis.from_url(redis_url).keys() == [b"theirs"]
    assert (tmp_path / "theirs.txt").exists()


def test_views_are_computed_while_the_cache_is_out_of_reach(start_process, redis_url):
    start_process(redis_url)
    assert view(1) == 1
    redis.from_url(redis_url).shutdown(nosave=True)
    assert view(2) == 2


def test_only_the_last_large_views_are_kept_and_none_is_copied(start_process, monkeypatch):
    start_process("memory")
    monkeypatch.setattr(cache, "LARGE_BYTES", 1000)

    def large(number):
        return cache.cached(RUN, (number,), lambda: np.zeros(1000))

    first, second, *_ = map(large, range(cache.MOST_LARGE))
    assert large(0) is first
    large("one more")
    assert large(0) is first and large(1) is not second
    cache.forget_everything()
    assert large(0) is not first
    cache.forget_everything()
