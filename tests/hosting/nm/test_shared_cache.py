"""Files that are uploaded once, claimed by checksum, and cleaned away."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.hosting.nm.bench import local, needs_proc
from yarnsm import Settings
from yarnsm import protocol as p
from yarnsm.hosting import SharedCache, VirtualClock, YarnError
from yarnsm.records import ApplicationId

KEY = hashlib.sha256(b"library\n").hexdigest()
APP, OTHER = ApplicationId(1, 1), ApplicationId(1, 2)
MINUTE = 60_000


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture
def cache(tmp_path, clock):
    settings = Settings(shared_cache_staleness_minutes=1)
    return SharedCache(tmp_path / "cache", settings=settings, clock=clock)


@pytest.fixture
def library(tmp_path):
    (path := tmp_path / "lib é.txt").write_bytes(b"library\n")
    return path


def use(cache, app_id=APP, key=KEY):
    return cache.use(p.UseSharedCacheResourceRequest(app_id, key)).path


def put(cache, name, content):
    folder = cache.folder.joinpath(*KEY[:3], KEY)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return cache.notify(p.SCMUploaderNotifyRequest(KEY, name)).accepted


@needs_proc
def test_a_marked_resource_is_uploaded_and_serves_the_next_application(make_bench, cache, library):
    bench = make_bench(shared_cache=cache)
    bench.end_of(bench.start("true", files={"lib": local(library)}))
    assert use(cache, bench.app_id) is None
    marked = local(library, should_be_uploaded_to_shared_cache=True)
    bench.end_of(bench.start("true", files={"lib": marked}))
    library.unlink()
    bench.submit()
    task = bench.start("cat lib", files={"lib": local(use(cache, bench.app_id))})
    assert (bench.end_of(task).exit_status, bench.output(task)) == (0, ["library"])


@needs_proc
def test_a_cached_file_that_was_changed_reaches_no_container(make_bench, cache, library):
    bench = make_bench(shared_cache=cache)
    cached = Path(use(cache, key=cache.upload(library)))
    cached.chmod(0o600)
    cached.write_text("tampered")
    status = bench.end_of(bench.start("cat lib", files={"lib": local(cached)}))
    assert "had the wrong checksum" in status.diagnostics
    assert use(cache) is None


@needs_proc
def test_a_container_runs_though_its_upload_fails(make_bench, cache, library, caplog):
    (cache.folder / KEY[0]).touch()
    bench = make_bench(shared_cache=cache)
    marked = local(library, should_be_uploaded_to_shared_cache=True)
    assert bench.end_of(bench.start("cat lib", files={"lib": marked})).exit_status == 0
    assert "lib was not uploaded to the shared cache" in caplog.text


def test_the_first_right_upload_is_accepted(cache):
    question = p.SCMUploaderCanUploadRequest(KEY)
    assert (put(cache, "a", b"something else"), use(cache)) == (False, None)
    assert not cache.notify(p.SCMUploaderNotifyRequest(KEY, "missing")).accepted
    assert cache.can_upload(question).uploadable
    assert [put(cache, name, b"library\n") for name in "bcb"] == [True, False, True]
    assert not cache.can_upload(question).uploadable
    assert use(cache) == str(cache.folder.joinpath(*KEY[:3], KEY, "b"))


def test_a_name_cannot_lead_out_of_the_cache(cache, library):
    assert not cache.notify(p.SCMUploaderNotifyRequest(KEY, str(library))).accepted


@pytest.mark.parametrize("key", ["", "../..", KEY[1:], KEY.upper(), f"{KEY}\n"])
def test_a_key_must_be_a_checksum(cache, key):
    with pytest.raises(YarnError, match="is not a SHA-256 checksum"):
        use(cache, key=key)


def test_only_what_is_unclaimed_and_stale_is_cleaned(cache, clock, library):
    cache.upload(library)
    path = Path(use(cache))
    use(cache, OTHER)
    cache.release(p.ReleaseSharedCacheResourceRequest(APP, KEY))
    clock.advance(2 * MINUTE)
    assert cache.clean() == []
    cache.release(p.ReleaseSharedCacheResourceRequest(OTHER, KEY))
    clock.advance(MINUTE)
    assert cache.clean() == []
    clock.advance(1)
    assert (cache.clean(), path.exists(), use(cache)) == ([KEY], False, None)


def test_the_claim_of_an_application_that_ended_lapses(cache, clock, library):
    use(cache, key=cache.upload(library))
    clock.advance(2 * MINUTE)
    assert cache.clean(is_active=lambda app_id: app_id != APP) == [KEY]


def test_a_new_cache_finds_the_files_and_notices_one_that_is_deleted(cache, library):
    cache.upload(library)
    again = SharedCache(cache.folder)
    Path(use(again)).unlink()
    assert use(again) is None


def test_caches_on_one_folder_see_each_others_files(cache, library):
    clients, others = SharedCache(cache.folder), SharedCache(cache.folder)
    cache.upload(library)
    cached = Path(use(clients))
    cached.chmod(0o600)
    cached.write_text("changed")
    with pytest.raises(YarnError, match="had the wrong checksum"):
        others.verify(cached)


def test_the_cache_can_be_used_while_clean_asks_about_an_application(cache, clock, library):
    """The question may wait for a node, and that node for the cache."""

    def is_active(app_id):
        pool.submit(use, cache, OTHER).result(timeout=60)
        return False

    use(cache, key=cache.upload(library))
    clock.advance(2 * MINUTE)
    with ThreadPoolExecutor() as pool:
        assert cache.clean(is_active) == []
