"""The server's end of a connection: preamble, SASL, context, and then calls."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine
from functools import partial
from typing import Any, NamedTuple, Protocol

from yarnsm import wire
from yarnsm._text import encodable
from yarnsm.errors import YarnsmError
from yarnsm.hosting import SchedulerError, YarnError
from yarnsm.hosting.hadoop_log import escape
from yarnsm.server.rpc import frames, sasl
from yarnsm.server.rpc.frames import ProtocolError
from yarnsm.server.rpc.heartbeats import HeartbeatReader
from yarnsm.server.rpc.methods import HA, HA_METHODS, MASTER, METHODS
from yarnsm.wire import RpcRequestHeaderProto, RpcSaslProto
from yarnsm.wire import RpcResponseHeaderProto as Header

log = logging.getLogger("yarnsm.server")

_IPC = "org.apache.hadoop.ipc"
_ACCESS_DENIED = "org.apache.hadoop.security.AccessControlException"
_NO_CALL = RpcRequestHeaderProto(callId=-1, clientId=b"")


class Limits(NamedTuple):
    frame: int = 32 << 20
    opening_frame: int = 16 << 10
    """Before the connection's context."""
    buffered: int = 512 << 20
    """Of unfinished frames and unanswered calls, over all connections."""
    connections: int = 10_000
    calls_each: int = 16
    stall_seconds: float = 30
    idle_seconds: float = 600


class Peer(NamedTuple):
    address: str
    heartbeats: HeartbeatReader
    user: str = ""
    real_user: str | None = None
    token: bytes | None = None
    """Its token's identifier."""


class Service(Protocol):
    def password_of(self, identifier: bytes) -> bytes:
        """Return the password of a master's token, or raise."""

    def serve(
        self, protocol: str, method: str, request: bytes, peer: Peer, context: str | None
    ) -> Coroutine[Any, Any, bytes]:
        """Answer a call."""


class Connections:
    """All of a server's, which share its limits."""

    def __init__(self, service: Service, limits: Limits = Limits()) -> None:  # noqa: B008
        self.service, self.limits = service, limits
        self.open: set[Connection] = set()
        self.tasks: set[asyncio.Task[None]] = set()
        self.buffered = 0

    def close_overdue(self, now: float) -> None:
        for each in [each for each in self.open if now > each.deadline]:
            each.abort()

    async def close(self) -> None:
        for each in list(self.open):
            each.abort()
        await asyncio.gather(*self.tasks, asyncio.sleep(0))


class Connection(asyncio.Protocol):
    def __init__(self, all: Connections, protocols: Collection[str]) -> None:
        self._all, self._limits, self._protocols = all, all.limits, protocols
        self._loop = asyncio.get_running_loop()
        self.deadline = self._loop.time() + self._limits.stall_seconds
        self._buffer = bytearray()
        self._next: Callable[[RpcRequestHeaderProto, list[bytes]], None] | None = None
        """What takes the next frame, once the preamble is past."""
        self._nonce = b""
        self._is_ready = self._is_clogged = False
        self._calls = 0

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.Transport = transport
        self._peer = Peer((transport.get_extra_info("peername") or ("",))[0], HeartbeatReader())
        if len(self._all.open) >= self._limits.connections:
            transport.abort()
        else:
            self._all.open.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._all.open.discard(self)
        self._all.buffered -= len(self._buffer)
        self._buffer.clear()

    def abort(self) -> None:
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        if self._is_ready and not self._buffer:  # a frame's time runs from its first byte
            self.deadline = self._loop.time() + self._limits.stall_seconds
        self._buffer += data
        self._all.buffered += len(data)
        self._read()

    def pause_writing(self) -> None:
        self._is_clogged = True

    def resume_writing(self) -> None:
        self._is_clogged = False
        self._read()

    def _read(self) -> None:
        header, before = _NO_CALL, len(self._buffer)
        try:
            while self._has_room() and (messages := self._take()) is not None:
                header = frames.parse(RpcRequestHeaderProto, messages, 0)
                if self._next and header.callId != frames.PING_CALL:
                    self._next(header, messages)
                if self._is_ready:
                    wait = self._limits.stall_seconds if self._buffer else self._limits.idle_seconds
                    self.deadline = self._loop.time() + wait
                header = _NO_CALL
            if (
                len(self._buffer) > self._limits.opening_frame
                and self._all.buffered > self._limits.buffered
            ):
                raise ProtocolError(
                    "the server is too busy", Header.FATAL_UNKNOWN, f"{_IPC}.RetriableException"
                )
        except ProtocolError as error:
            log.info("Closing the connection from %s: %s", self._peer.address, escape(str(error)))
            self._fail(header, error.hadoop_name, str(error), error.code, Header.FATAL)
            self._transport.close()
        self._all.buffered -= before - len(self._buffer)
        (self._transport.resume_reading if self._has_room() else self._transport.pause_reading)()

    def _has_room(self) -> bool:
        is_busy = self._is_clogged or self._calls >= self._limits.calls_each
        return not (is_busy or self._transport.is_closing())

    def _take(self) -> list[bytes] | None:
        if self._next is None:
            if len(self._buffer) < (length := len(frames.preamble(0))):
                return None
            self._take_preamble(bytes(self._buffer[:length]))
            del self._buffer[:length]
        limit = self._limits.frame if self._is_ready else self._limits.opening_frame
        return frames.take_frame(self._buffer, limit)

    def _take_preamble(self, preamble: bytes) -> None:
        if preamble[:5] != frames.preamble(0)[:5]:
            text = f"this port speaks version {frames.VERSION} of Hadoop's RPC, and nothing else"
            raise ProtocolError(text, Header.FATAL_VERSION_MISMATCH, f"{_IPC}.RPC$VersionMismatch")
        if preamble[-1] == frames.SASL:
            self._next = self._negotiate
        elif MASTER in self._protocols:
            text = "SIMPLE authentication is not enabled.  Available:[TOKEN]"
            raise ProtocolError(text, Header.FATAL_UNAUTHORIZED, _ACCESS_DENIED)
        else:
            self._next = self._take_context

    def _negotiate(self, header: RpcRequestHeaderProto, messages: list[bytes]) -> None:
        _expect(header, frames.SASL_CALL)
        if MASTER in self._protocols:
            self._nonce, self._next = sasl.new_nonce(), self._authenticate
            offer = sasl.offer(sasl.challenge(self._nonce))
            self._reply(header, RpcSaslProto(state=RpcSaslProto.NEGOTIATE, auths=[offer]))
        else:  # which tells the client to go on without
            self._next = self._take_context
            self._reply(header, RpcSaslProto(state=RpcSaslProto.SUCCESS))

    def _authenticate(self, header: RpcRequestHeaderProto, messages: list[bytes]) -> None:
        _expect(header, frames.SASL_CALL)
        response = frames.parse(RpcSaslProto, messages, 1).token
        try:
            token, proof = sasl.verify(response, self._nonce, self._all.service.password_of)
        except YarnError as error:
            raise ProtocolError(str(error), Header.FATAL_UNAUTHORIZED, error.hadoop_name) from None
        self._peer, self._next = self._peer._replace(token=token), self._take_context
        self._reply(header, RpcSaslProto(state=RpcSaslProto.SUCCESS, token=proof))

    def _take_context(self, header: RpcRequestHeaderProto, messages: list[bytes]) -> None:
        _expect(header, frames.CONTEXT_CALL)
        names = frames.parse(wire.IpcConnectionContextProto, messages, 1).userInfo
        user, real_user = names.effectiveUser, names.realUser
        if not (
            isinstance(user, str) and isinstance(real_user, str) and (user or self._peer.token)
        ):
            raise ProtocolError(
                "the context names no user", Header.FATAL_UNAUTHORIZED, _ACCESS_DENIED
            )
        self._peer = self._peer._replace(user=user, real_user=real_user or None)
        self._is_ready, self._next = True, self._take_call

    def _take_call(self, header: RpcRequestHeaderProto, messages: list[bytes]) -> None:
        if header.callId < 0 or header.rpcKind != wire.RpcKindProto.Value("RPC_PROTOCOL_BUFFER"):
            raise ProtocolError(f"expected a call, not a frame with the call id {header.callId}")
        named = frames.parse(wire.RequestHeaderProto, messages, 1)
        protocol, method = named.declaringClassProtocolName, named.methodName
        if protocol not in self._protocols:
            text = f"Unknown protocol: {protocol!s:.200}"
            self._fail(
                header, f"{_IPC}.RpcNoSuchProtocolException", text, Header.ERROR_NO_SUCH_PROTOCOL
            )
        elif method not in (HA_METHODS if protocol == HA else METHODS[protocol]):
            text = f"yarnsm does not support the method {method!s:.200} of {protocol}"
            self._fail(
                header, f"{_IPC}.RpcNoSuchMethodException", text, Header.ERROR_NO_SUCH_METHOD
            )
        else:
            request = b"".join(messages[2:])
            self._calls += 1
            self._all.buffered += len(request)
            task = self._loop.create_task(self._answer(header, protocol, method, request))
            self._all.tasks.add(task)
            task.add_done_callback(partial(self._note_answered, len(request)))

    async def _answer(
        self, header: RpcRequestHeaderProto, protocol: str, method: str, request: bytes
    ) -> None:
        context = header.callerContext.context or None
        try:
            self._reply(
                header,
                await self._all.service.serve(protocol, method, request, self._peer, context),
            )
        except Exception as error:
            if isinstance(error, SchedulerError) or not isinstance(error, YarnsmError):
                log.exception("%s failed", method)
            # Clients retry an IOException, but not a YarnException, so that is the default.
            name = error.hadoop_name if isinstance(error, YarnError) else YarnError.hadoop_name
            self._fail(header, name, str(error) or repr(error), Header.ERROR_APPLICATION)

    def _note_answered(self, size: int, task: asyncio.Task[None]) -> None:
        had_room = self._has_room()
        self._all.tasks.discard(task)
        self._all.buffered -= size
        self._calls -= 1
        if not had_room:
            self._read()

    def _reply(self, call: RpcRequestHeaderProto, body: Any) -> None:
        self._write(call, Header(status=Header.SUCCESS), body)

    def _fail(
        self,
        call: RpcRequestHeaderProto,
        class_name: str,
        text: str,
        code: Header.RpcErrorCodeProto,
        status: Header.RpcStatusProto = Header.ERROR,
    ) -> None:
        header = Header(status=status, exceptionClassName=class_name, errorDetail=code)
        header.errorMsg = encodable(text)
        self._write(call, header)

    def _write(self, call: RpcRequestHeaderProto, header: Header, *body: Any) -> None:
        header.callId, header.serverIpcVersionNum = call.callId % 2**32, frames.VERSION
        header.clientId, header.retryCount = call.clientId, call.retryCount
        if not self._transport.is_closing():
            self._transport.write(frames.frame(header, *body))


def _expect(header: RpcRequestHeaderProto, call_id: int) -> None:
    if header.callId != call_id:
        raise ProtocolError(f"expected a frame with the call id {call_id}, not {header.callId}")
