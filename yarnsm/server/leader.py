"""Holds the ResourceManager while this server is the leader, and runs calls on it."""

from __future__ import annotations

import asyncio
import getpass
import logging
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import NamedTuple, TypeVar

from yarnsm.hosting import (
    Caller,
    Clock,
    ResourceManager,
    Scheduler,
    SchedulerError,
    StateStore,
    StoppedError,
    StoreError,
)
from yarnsm.hosting.hadoop_log import escape
from yarnsm.hosting.scheduling import hooks
from yarnsm.hosting.stores.base import Change, Snapshot
from yarnsm.server.backend import StandbyError
from yarnsm.server.launcher import RpcLauncher
from yarnsm.server.rpc.connection import Peer
from yarnsm.server.rpc.methods import HA, HA_METHODS, METHODS, Call
from yarnsm.server.site import Site
from yarnsm.server.tokens import Tokens, holder_of

T = TypeVar("T")
log = logging.getLogger("yarnsm.server")

_WORKERS = 4
_GROUPS_KEPT_SECONDS = 300


class _Term(NamedTuple):
    rm: ResourceManager
    tokens: Tokens
    launcher: RpcLauncher


class _Opened:
    """A store that is opened before there is a ResourceManager to take it."""

    def __init__(self, store: StateStore) -> None:
        self._store, self._snapshot = store, [store.open()]

    def open(self) -> Snapshot:
        return self._snapshot.pop()

    def write(self, changes: Sequence[Change]) -> None:
        self._store.write(changes)

    def close(self) -> None:
        self._store.close()


class Leader:
    """A store with `is_held` is shared: whichever server opens it leads, until that is false."""

    def __init__(
        self, site: Site, store: StateStore, scheduler: Callable[[], Scheduler], clock: Clock
    ) -> None:
        self._site, self._store, self._scheduler, self._clock = site, store, scheduler, clock
        self.other_web_addresses = site.other_web_addresses
        self._loop = asyncio.get_running_loop()
        self._workers = ThreadPoolExecutor(_WORKERS, "yarnsm-server")
        self._term: _Term | None = None
        self._taking_over: Future[None] | None = None
        self._why_standby = ""

    @property
    def is_active(self) -> bool:
        return self._term is not None and getattr(self._store, "is_held", True)

    def caller(self, user: str) -> Caller:
        return Caller(user, _groups(user, int(time.monotonic() // _GROUPS_KEPT_SECONDS)))

    async def call(self, work: Callable[[ResourceManager], T]) -> T:
        return await self._run(lambda term: work(term.rm))

    def password_of(self, identifier: bytes) -> bytes:
        return self._require_term().tokens.password_of(identifier)

    async def serve(
        self, protocol: str, method: str, request: bytes, peer: Peer, context: str | None
    ) -> bytes:
        def answer(term: _Term) -> bytes:
            groups = self.caller(peer.user).groups
            caller = Caller(peer.user, groups, peer.real_user, context, peer.address)
            attempt = holder_of(peer.token) if peer.token else None
            call = Call(term.rm, self._site, term.tokens, request, caller, attempt, peer.heartbeats)
            response = METHODS[protocol][method](call)
            return b"" if response is None else response.to_bytes()

        return HA_METHODS[method](self.is_active) if protocol == HA else await self._run(answer)

    async def tick(self) -> None:
        """Fire the timers that are due, or take over, or step down."""
        if self._term is None:
            self._taking_over = self._workers.submit(self._take_over)
            await asyncio.wrap_future(self._taking_over)
        elif not self.is_active:
            log.warning("Transitioning to standby state: this server no longer holds the store")
            await self._step_down()
        else:
            with suppress(StandbyError, StoreError):  # the ResourceManager logs it, and tries again
                await self._run(lambda term: term.tokens.roll_keys_if_due())

    async def close(self) -> None:
        if self._taking_over:  # it goes on even if the start was cancelled
            await asyncio.to_thread(wait, [self._taking_over])
        await self._step_down()
        await asyncio.to_thread(self._workers.shutdown)

    def _take_over(self) -> None:
        tokens, site = Tokens(self._site, self._clock), self._site
        launcher = RpcLauncher(tokens, self._loop, self._workers)
        try:
            with ExitStack() as unless_ready:
                scheduler, store = self._scheduler_and_store()
                rm = unless_ready.enter_context(
                    ResourceManager(
                        site.settings,
                        scheduler=scheduler,
                        store=store,
                        clock=self._clock,
                        launcher=launcher,
                        secrets=tokens,
                        profiles=site.profiles,
                    )
                )
                tokens.roll_keys_if_due()  # which also stores new keys before any is used
                if site.has_host_lists():
                    rm.client.refresh_nodes(*site.host_lists(), Caller(getpass.getuser()))
                unless_ready.pop_all()
        except StoreError as error:
            if not hasattr(self._store, "is_held"):
                raise
            if self._why_standby != str(error):
                log.warning("Standing by: %s", escape(str(error)))
            self._why_standby = str(error)
        else:
            self._term, self._why_standby = _Term(rm, tokens, launcher), ""
            log.info("Transitioned to active state")

    def _scheduler_and_store(self) -> tuple[Scheduler, StateStore]:
        """A standby tries at every tick, so after its first try the store comes first."""
        if not self._why_standby:
            return self._new_scheduler(), self._store
        store = _Opened(self._store)
        try:
            return self._new_scheduler(), store
        except BaseException:
            store.close()
            raise

    def _new_scheduler(self) -> Scheduler:
        name = f"{getattr(self._scheduler, '__name__', 'scheduler')}()"
        made: Scheduler = hooks.run(name, self._scheduler)
        if not callable(getattr(made, "schedule", None)):
            raise SchedulerError(f"{name} is not a scheduler: it has no method `schedule`")
        return made

    async def _step_down(self) -> None:
        term, self._term = self._term, None
        if term is not None:
            await asyncio.to_thread(term.rm.close)
            term.launcher.close()

    def _require_term(self) -> _Term:
        if (term := self._term) is None or not self.is_active:
            raise StandbyError("This ResourceManager is not active")
        return term

    async def _run(self, work: Callable[[_Term], T]) -> T:
        def as_leader() -> T:
            term = self._require_term()
            try:
                return work(term)
            except StoppedError:
                raise StandbyError("This ResourceManager is no longer active") from None
            finally:
                self._require_term()  # or else another may have taken over meanwhile

        self._require_term()
        return await self._loop.run_in_executor(self._workers, as_leader)


@lru_cache(maxsize=4096)
def _groups(user: str, period: int) -> tuple[str, ...]:
    with suppress(ImportError, KeyError, ValueError):  # not POSIX, or no such user
        import grp
        import pwd

        ids = os.getgrouplist(user, pwd.getpwnam(user).pw_gid)
        return tuple(grp.getgrgid(each).gr_name for each in ids)
    return ()
