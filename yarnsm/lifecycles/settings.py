"""Every setting, with Hadoop's key and default. Durations are milliseconds unless named."""

from __future__ import annotations

from typing import Any

import attrs
from attrs import frozen

from yarnsm.errors import YarnsmError
from yarnsm.records import ApplicationId, Resource
from yarnsm.records.resources import standard

_RM = "yarn.resourcemanager"
_NM = "yarn.nodemanager"
_QUEUE_LIMIT = f"{_RM}.nm-container-queuing.max-queue-length"


class SettingsError(YarnsmError, ValueError):
    """A setting with a value that it can't have."""


def _key(key: str, default: Any, *, least: float | None = None, or_else: str | None = None) -> Any:
    def check(settings: object, field: attrs.Attribute[Any], value: Any) -> None:
        kind = int if default is None else type(default)
        if value is default:
            return
        if type(value) is not kind and not (kind is float and type(value) is int):
            raise SettingsError(f"{field.name} ({key}) must be a {kind.__name__}, not {value!r}")
        if least is not None and not value >= least:
            raise SettingsError(f"{field.name} ({key}) must be at least {least}, not {value}")

    return attrs.field(default=default, validator=check, metadata={"key": key, "or_else": or_else})


@frozen(kw_only=True)
class Settings:
    """The settings of the lifecycles and their hosts, with Hadoop's defaults."""

    max_attempts: int = _key(f"{_RM}.am.max-attempts", 2, least=1)
    global_max_attempts: int | None = _key(f"{_RM}.am.global.max-attempts", None, least=1)
    master_blacklisting: bool = _key(f"{_RM}.am-scheduling.node-blacklisting-enabled", False)
    master_blacklist_limit: float = _key(
        f"{_RM}.am-scheduling.node-blacklisting-disable-threshold", 0.2, least=0
    )

    master_expiry: int = _key("yarn.am.liveness-monitor.expiry-interval-ms", 900_000, least=1)
    node_expiry: int = _key("yarn.nm.liveness-monitor.expiry-interval-ms", 600_000, least=1)
    allocation_expiry: int = _key(
        f"{_RM}.rm.container-allocation.expiry-interval-ms", 600_000, least=1
    )
    heartbeat_interval: int = _key(f"{_RM}.nodemanagers.heartbeat-interval-ms", 1000, least=1)
    decommissioning_timeout_seconds: int = _key(
        f"{_RM}.nodemanager-graceful-decommission-timeout-secs", 3600
    )
    """Negative means never."""
    recovery_wait: int = _key(f"{_RM}.work-preserving-recovery.scheduling-wait-ms", 10_000, least=0)

    log_aggregation: bool = _key("yarn.log-aggregation-enable", False)
    log_aggregation_timeout: int = _key("yarn.log-aggregation-status.time-out.ms", 600_000, least=1)
    log_aggregation_messages: int = _key(
        f"{_RM}.max-log-aggregation-diagnostics-in-memory", 10, least=1
    )
    remote_log_folder: str = _key(f"{_NM}.remote-app-log-dir", "/tmp/logs")
    """A path, or a URL that fsspec can write to."""
    remote_log_suffix: str = _key(f"{_NM}.remote-app-log-dir-suffix", "logs")
    log_compression: str = _key(f"{_NM}.log-aggregation.compression-type", "none")
    log_rolling_seconds: int = _key(f"{_NM}.log-aggregation.roll-monitoring-interval-seconds", -1)
    log_policy: str = _key(
        f"{_NM}.log-aggregation.policy.class", "AllContainerLogAggregationPolicy"
    )
    log_policy_parameters: str = _key(f"{_NM}.log-aggregation.policy.parameters", "")
    log_cleanup: bool = _key("yarn.log-aggregation.enable-local-cleanup", True)

    timeline_service: bool = _key("yarn.timeline-service.enabled", False)
    shared_cache_staleness_minutes: int = _key(
        "yarn.sharedcache.store.in-memory.staleness-period-mins", 10_080, least=0
    )

    max_completed_applications: int = _key(f"{_RM}.max-completed-applications", 1000, least=0)
    max_completed_containers: int = _key("yarnsm.max-completed-containers", 10_000, least=0)
    max_departed_nodes: int = _key("yarnsm.max-departed-nodes", 1000, least=0)
    """Past this many, each new node takes the place of the one that left first.

    It also bounds the labels that are kept after the last node has stopped reporting them.
    """
    diagnostics_limit_kc: int = _key("yarn.app.attempt.diagnostics.limit.kc", 64, least=1)
    max_tags: int = _key(f"{_RM}.application.max-tags", 10, least=0)
    max_tag_length: int = _key(f"{_RM}.application.max-tag.length", 100, least=1)
    max_priority: int = _key("yarn.cluster.max-application-priority", 0)

    minimum_memory: int = _key("yarn.scheduler.minimum-allocation-mb", 1024, least=1)
    minimum_vcores: int = _key("yarn.scheduler.minimum-allocation-vcores", 1, least=1)
    maximum_memory: int = _key("yarn.scheduler.maximum-allocation-mb", 8192, least=1)
    maximum_vcores: int = _key("yarn.scheduler.maximum-allocation-vcores", 4, least=1)
    auto_update_containers: bool = _key(f"{_RM}.auto-update.containers", False)
    late_master_exit: bool = _key("yarnsm.late-master-exit", False)
    """An attempt hears that its master has exited only after that node has been scheduled on."""

    opportunistic_containers: bool = _key(
        f"{_RM}.opportunistic-container-allocation.enabled", False
    )
    opportunistic_queue_length: int = _key(
        f"{_NM}.opportunistic-containers-max-queue-length", 0, least=0, or_else=_QUEUE_LIMIT
    )
    """How many may wait on a node. With 0, as in Hadoop, it runs none."""
    opportunistic_queue_limit: int | None = _key(_QUEUE_LIMIT, None, least=0)
    """The ResourceManager's limit for each node: by default the queue's length, or else 15."""
    pause_for_preemption: bool = _key(
        f"{_NM}.opportunistic-containers-use-pause-for-preemption", False
    )

    acls: bool = _key("yarn.acl.enable", False)
    admin_acl: str = _key("yarn.admin.acl", "*")
    web_address: str = _key(f"{_RM}.webapp.address", "localhost:8088")
    utc_offset_minutes: int = _key("yarnsm.utc-offset-minutes", 0)
    """The zone of the times in diagnostics and reports, where Hadoop uses its machine's."""

    container_diagnostics_limit: int = _key(
        f"{_NM}.container-diagnostics-maximum-size", 10_000, least=1
    )
    minimum_retry_interval: int = _key(f"{_NM}.container-retry-minimum-interval-ms", 1000, least=0)
    kill_delay: int = _key(f"{_NM}.sleep-delay-before-sigkill.ms", 250, least=0)
    supervised: bool = _key(f"{_NM}.recovery.supervised", False)
    """A NodeManager with a state file leaves its containers running when it is closed."""
    memory_check: bool = _key(f"{_NM}.pmem-check-enabled", True)
    virtual_memory_check: bool = _key(f"{_NM}.vmem-check-enabled", False)
    """On in Hadoop, where it kills sound programs that reserve addresses, as most JVMs do."""
    virtual_memory_ratio: float = _key(f"{_NM}.vmem-pmem-ratio", 2.1, least=1)
    memory_check_interval: int = _key(
        f"{_NM}.container-monitor.interval-ms",
        3000,
        least=0,
        or_else=f"{_NM}.resource-monitor.interval-ms",
    )

    def __attrs_post_init__(self) -> None:
        if not self.minimum_allocation.fits_in(self.maximum_allocation):
            raise SettingsError(
                f"yarn.scheduler.minimum-allocation-* is {self.minimum_allocation}, which is more "
                f"than yarn.scheduler.maximum-allocation-*, {self.maximum_allocation}"
            )
        if not abs(self.utc_offset_minutes) < 24 * 60:
            raise SettingsError("yarnsm.utc-offset-minutes must be less than a day")

    @property
    def attempts_cap(self) -> int:
        return self.global_max_attempts or self.max_attempts

    @property
    def minimum_allocation(self) -> Resource:
        return standard(self.minimum_memory, self.minimum_vcores)

    @property
    def maximum_allocation(self) -> Resource:
        return Resource(self.maximum_memory, self.maximum_vcores)

    def proxy_url(self, app_id: ApplicationId) -> str:
        """Return an application's URL on the web proxy."""
        return f"http://{self.web_address}/proxy/{app_id}/"

    def app_page_url(self, app_id: ApplicationId) -> str:
        """Return the URL of an application's page on the ResourceManager."""
        return f"http://{self.web_address}/cluster/app/{app_id}"
