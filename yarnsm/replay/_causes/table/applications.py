"""Why an application was rejected, was killed, or waits."""

from yarnsm.replay._causes.table import OWN_LOGS, WHOLE_LOG, Rule


def _rejected(says: str | None, advice: str) -> Rule:
    return Rule("rejected", "was rejected{quote}", advice, says)


REJECTED = _rejected(None, "Correct the submission, or the scheduler's configuration.")
REJECTIONS = (
    _rejected(
        "unknown queue|non-leaf queue|not a leaf queue|ambiguous queue|empty queue name"
        "|placement rules?|Failed to place application",
        "Submit to a leaf queue that exists; mapred queue -list shows them.",
    ),
    _rejected(
        "already has \\d+ applications|application limit reached",
        "Wait for others to end, or raise yarn.scheduler.capacity.maximum-applications.",
    ),
    _rejected("is STOPPED|is DRAINING", "Start the queue, or submit to another."),
    _rejected(
        "cannot submit applications? to|does not have permission to submit",
        "Add the user to the queue's acl_submit_applications.",
    ),
    _rejected(
        "Failed to renew token",
        "The ResourceManager must be able to reach the token's service, and be named its renewer.",
    ),
    _rejected(
        "Invalid resource request|InvalidResourceRequest|validating AM resource",
        "Ask for less, or raise yarn.scheduler.maximum-allocation-mb or -vcores.",
    ),
)

LIFETIME = Rule(
    "lifetime",
    "was killed by the ResourceManager for outliving its lifetime",
    "Extend it with yarn application -updateLifetime, or raise the queue's "
    "maximum-application-lifetime and default-application-lifetime.",
    says="exceeded the lifetime period",
)
KILLED = Rule("killed", "was killed{quote}", WHOLE_LOG)
KILLS = (
    LIFETIME,
    Rule(
        "queue-removed",
        "was killed because its queue was gone{quote}",
        "Drain a queue before removing it or giving it children.",
        says="Application killed on recovery|expiry of reservation queue",
    ),
)

AM_LIMIT = Rule(
    "am-limit",
    "its queue had reached its limit on AMs",
    "Wait for other applications to end, or raise "
    "yarn.scheduler.capacity.maximum-am-resource-percent or the Fair Scheduler's maxAMShare.",
    says="AM resource limit exceeded|exceeds (?:userA|a)mLimit|exceeds maximum AM resource",
)
NO_NODE = Rule(
    "no-usable-node",
    "the cluster had no usable node",
    "Start the NodeManagers and check their yarn.resourcemanager.hostname; yarn node -list -all "
    "shows what the ResourceManager has.",
    says="cluster resource is empty",
)
UNREGISTERED = Rule(
    "am-unregistered",
    "its AM was launched but had not registered",
    f"Check that the AM can reach yarn.resourcemanager.scheduler.address. {OWN_LOGS}",
    says="waiting for AM container to (?:Register|be launched)",
)
WAITS = (
    UNREGISTERED,
    NO_NODE,
    AM_LIMIT,
    Rule(
        "app-limit",
        "its queue or user had reached the limit on running applications",
        "Let others end, or raise max-parallel-apps or the Fair Scheduler's maxRunningApps.",
        says="parallel limit reached|maximum limit of runnable|cannot be run",
    ),
    Rule(
        "no-room",
        "there was no room for its AM{quote}",
        "Ask for a smaller AM, or give its queue or the nodes more.",
        says="exceeds current queue or its parents|exceeds the available resources of the node"
        "|capacity has reached its maximum|waiting for resources to be assigned for AM",
    ),
)
"""Why an application waits in ACCEPTED."""
