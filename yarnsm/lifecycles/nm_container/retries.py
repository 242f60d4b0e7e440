"""Whether a container whose process failed is started again on the same node."""

from __future__ import annotations

from attrs import define, field

from yarnsm.records import ContainerRetryContext, ContainerRetryPolicy, ExitStatus

_FOREVER = -1
_NEVER_RETRIED = frozenset({ExitStatus.SUCCESS, ExitStatus.FORCE_KILLED, ExitStatus.TERMINATED})


@define
class Retries:
    context: ContainerRetryContext
    restart_times: list[int] = field(factory=list)

    @classmethod
    def under(cls, context: ContainerRetryContext | None) -> Retries:
        return cls(context or ContainerRetryContext())

    @property
    def enabled(self) -> bool:
        return self.context.retry_policy not in (None, ContainerRetryPolicy.NEVER_RETRY)

    def allow(self, exit_status: int, now: int) -> bool:
        context = self.context
        if not self.enabled or exit_status in _NEVER_RETRIED:
            return False
        choosy = context.retry_policy == ContainerRetryPolicy.RETRY_ON_SPECIFIC_ERROR_CODES
        if choosy and exit_status not in context.error_codes:
            return False
        limit = context.max_retries or 0
        return limit == _FOREVER or len(self._counted(now)) < limit

    def note_restart(self, now: int) -> None:
        if self.context.max_retries != _FOREVER:
            self.restart_times = [*self._counted(now), now]

    def _counted(self, now: int) -> list[int]:
        window = self.context.failures_validity_interval or 0
        return [time for time in self.restart_times if window <= 0 or now - time <= window]
