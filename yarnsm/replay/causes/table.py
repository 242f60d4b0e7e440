"""The rules: what an exit status or some diagnostics mean, and what to do about it.

In each table the first rule whose words are found wins; failing that, the first with the exit
status. To teach yarnsm a cause, add a rule. In the texts, `{who}` is the container, `{app}` the
application, and `{quote}` what the rule's `quote` finds, or else the line that it matched.
"""

from __future__ import annotations

from typing import NamedTuple


class Rule(NamedTuple):
    kind: str
    because: str
    advice: str
    says: str | None = None
    """A regular expression, searched for in the diagnostics."""
    statuses: tuple[int, ...] = ()
    """With any other exit status, `says` is taken for the application's own output."""
    quote: str | None = None
    deeper: bool = False
    """Whether one of the ROOTS may say more."""


ROUTINE = "routine"
OWN_LOGS = "Read the application's own output: yarn logs -applicationId {app}"
_SIZE = r"[\d.]+ ?\w?B"


def _spark(status: int, meaning: str) -> Rule:
    advice = f"From a Spark AM, {status} means that {meaning}. {OWN_LOGS}"
    return EXITED._replace(advice=advice, statuses=(status,))


EXITED = Rule("exit-code", "{who} exited with code {status}", OWN_LOGS, deeper=True)
NOT_LOCALISED = Rule(
    "localisation",
    "{who} could not be localised",
    "Check that each file that it asks for exists, and that its node can read and store it.",
    says="Failed to download r|Localizer failed|initialization failed",
    statuses=(-1000,),
    deeper=True,
)
TIMED_OUT = Rule(
    "am-timeout",
    "its AM timed out",
    "The AM was hung, starved or unable to reach yarn.resourcemanager.scheduler.address for all of "
    f"yarn.am.liveness-monitor.expiry-interval-ms. {OWN_LOGS}",
    says=r"ApplicationMaster for attempt \S+ timed out",
)
NOT_LAUNCHED = Rule(
    "am-launch",
    "the ResourceManager could not launch its AM",
    "Check that the NodeManager is up and that the ResourceManager can reach it.",
    says=r"Error launching appattempt",
    deeper=True,
)
PREEMPTED = Rule(
    "preempted",
    "{who} was preempted by the scheduler",
    "Its queue was over its share. Give the queue more capacity, or turn preemption off for it.",
    says="Container preempted by scheduler|was preempted",
    statuses=(-102,),
)
EXPIRED = Rule(
    "container-expired",
    "{who} was allocated but never started, so it expired",
    "Find in the AM's log why it did not start the container within "
    "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms.",
    says="Container expired since it was unused",
    statuses=(-100,),
)
ON_LOST_NODE = Rule(
    "node-lost",
    "{who} was on a node that was lost or turned unhealthy",
    "The node's disks are often just full. Run yarnsm explain on the node, with the "
    "ResourceManager's log and that NodeManager's.",
    says=r"released on a \*?lost\*? node",
    statuses=(-100,),
)

ENDINGS = (
    Rule(
        "virtual-memory",
        "{who} was killed for passing its virtual memory limit{quote}",
        "Raise yarn.nodemanager.vmem-pmem-ratio or ask for more memory. A JVM reserves much that "
        "it never uses, so many clusters set yarn.nodemanager.vmem-check-enabled to false.",
        says="beyond (?:the 'VIRTUAL'|virtual) memory limit|exceeding virtual memory limits",
        statuses=(-103,),
        quote=f"{_SIZE} of {_SIZE}(?= virtual memory used)",
    ),
    Rule(
        "physical-memory",
        "{who} was killed for passing its physical memory limit{quote}",
        "Ask for a larger container, or leave more of it outside the heap: "
        "yarn.app.mapreduce.am.resource.mb, mapreduce.map.memory.mb or Spark's memoryOverhead.",
        says="beyond (?:the 'PHYSICAL'|physical) memory limit|exceeding (?:physical )?memory limits"
        "|killed by elastic cgroups",
        statuses=(-104,),
        quote=f"{_SIZE} of {_SIZE}(?= physical memory used)",
    ),
    Rule(
        "excess-logs",
        "{who} was killed for logging too much",
        "Log less, or raise the limits under yarn.nodemanager.container-log-monitor.",
        says="is logging beyond the container",
        statuses=(-109,),
    ),
    PREEMPTED,
    Rule(
        "preempted",
        "{who} was opportunistic, and was killed to make room on its node",
        "Ask for guaranteed containers for work that must not be interrupted.",
        says="to make room for Guaranteed|will be killed (?:to|in order to) ",
        statuses=(-108,),
    ),
    Rule(
        "aborted",
        "{who} was taken back by the ResourceManager (exit status -100)",
        "That follows a lost or unhealthy node, or an expiry. Fetch the ResourceManager's log.",
        statuses=(-100,),
    ),
    ON_LOST_NODE,
    EXPIRED,
    Rule(
        ROUTINE,
        "{who} was no longer needed",
        "",
        says="Container released by application|Container of a completed application"
        "|Application Complete|Reserved container no longer|Temporary container killed",
        statuses=(-100,),
    ),
    Rule(
        "bad-disks",
        "{who} could not start, as too many of its node's disks had failed",
        "Check the space and permissions of that node's yarn.nodemanager.local-dirs and log-dirs.",
        statuses=(-101,),
    ),
    Rule(
        ROUTINE,
        "{who} was stopped at the AM's request",
        "",
        says="Container killed by the ApplicationMaster",
        statuses=(-105,),
    ),
    Rule(
        "node-stopped",
        "{who} was killed because its NodeManager shut down",
        "Turn on yarn.nodemanager.recovery.enabled and .supervised to keep containers running.",
        says="Application killed on shutdown",
        statuses=(),
    ),
    Rule(
        "killed-by-rm",
        "{who} was killed on the ResourceManager's orders",
        "That follows a resync, a preemption or the end of its attempt. Look in the "
        "ResourceManager's log at that time.",
        says="Container Killed by ResourceManager",
        statuses=(-106,),
    ),
    Rule(ROUTINE, "{who} was stopped because its application had ended", "", statuses=(-107,)),
    TIMED_OUT,
    NOT_LAUNCHED,
    NOT_LOCALISED,
    Rule(
        "killed",
        "an operator failed the attempt",
        "The ResourceManager's audit line for the Fail Attempt Request names them.",
        says="Attempt failed by user",
    ),
    Rule(
        "early-registration",
        "its unmanaged AM registered too early",
        "Wait until the attempt is LAUNCHED before registering.",
        says="Unmanaged AM must register after",
    ),
    Rule(
        "launch",
        "{who} could not be launched",
        "Read the NodeManager's log at that time.",
        says="Failed to launch container",
        statuses=(-1,),
        deeper=True,
    ),
    Rule(
        "no-unregister",
        "{who} exited with code 0 without unregistering",
        "YARN counts that as a failure. Look for an early System.exit, or a Spark job in cluster "
        f"mode that sets a local master or makes no SparkContext. {OWN_LOGS}",
        statuses=(0,),
    ),
    Rule(
        "signal",
        "{who} was killed by SIGKILL (exit code 137)",
        "That is most often the kernel's out-of-memory killer: run dmesg on its node.",
        statuses=(137,),
    ),
    Rule(
        "signal",
        "{who} was stopped by SIGTERM (exit code 143)",
        "Its NodeManager's log shows whether YARN sent it; if not, look for what did.",
        statuses=(143,),
    ),
    Rule(
        "crash",
        "{who} crashed (exit code {status})",
        f"Look for the JVM's hs_err file and for native libraries. {OWN_LOGS}",
        statuses=(134, 135, 139),
        deeper=True,
    ),
    Rule(
        "bad-command",
        "{who} could not run its command (exit code {status})",
        "Check JAVA_HOME, and that the program exists and is executable on every node.",
        statuses=(126, 127),
        deeper=True,
    ),
    Rule(
        "node-stopped",
        "{who} was gone when its NodeManager restarted (exit code 154)",
        "Check whether the host rebooted, or the service manager kills the NodeManager's children.",
        statuses=(154,),
    ),
    _spark(10, "it threw an exception, often on failing to reach the driver"),
    _spark(11, "too many executors failed"),
    _spark(13, "the SparkContext was not started in time"),
    _spark(15, "the main class threw an exception"),
)
"""How a container or an attempt ended."""

_DISK_FULL = Rule(
    "disk-full",
    "the node is short of disk space{quote}",
    "Free space under yarn.nodemanager.local-dirs and log-dirs. A disk counts as full above "
    "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage.",
    says="No space (?:available|left)|used space above threshold|space is below|free space below"
    "|Could not find any valid local directory|Disk quota exceeded",
)
_BAD_DISKS = Rule(
    "bad-disks",
    "the node's directories are unusable{quote}",
    "Check that each of yarn.nodemanager.local-dirs and log-dirs exists, can be written by the "
    "NodeManager's user, and is under 90% full. The NodeManager's log says which it is.",
    says=r"-dirs (?:are bad|have errors|turned bad)|disks failed|Directory \S+ error"
    "|Unable to create directory",
)

ROOTS = (
    Rule(
        "clock-skew",
        "the launch token seemed expired to the node{quote}",
        "The hosts' clocks differ. Synchronise them, and compare their time zones.",
        says="This token is expired",
    ),
    _DISK_FULL,
    _BAD_DISKS,
    Rule(
        "changed-file",
        "a file changed after it was submitted{quote}",
        "Do not overwrite jars or archives that running applications use.",
        says="changed on src filesystem",
    ),
    Rule(
        "classpath",
        "a class is missing{quote}",
        "Check yarn.application.classpath; for MapReduce also mapreduce.application.classpath, "
        "and HADOOP_MAPRED_HOME in yarn.app.mapreduce.am.env.",
        says="Could not find or load main class|ClassNotFoundException|NoClassDefFoundError",
    ),
    Rule(
        "java",
        "the node's Java is missing or unsuitable{quote}",
        "Set JAVA_HOME in hadoop-env.sh on every node, to a Java that the application supports.",
        says="bin/java: No such file|UnsupportedClassVersionError|Could not create the Java Virt",
    ),
    Rule(
        "out-of-memory",
        "the JVM ran out of memory{quote}",
        "Raise its -Xmx, and the container's size with it.",
        says="OutOfMemoryError|insufficient memory for the Java|Could not reserve enough space",
    ),
    Rule(
        "missing-file",
        "a file is missing{quote}",
        "Check the path, and that it is on a file system that every node sees, not file://.",
        says="FileNotFoundException|(?:File|[Pp]ath) (?:\\S+ )?does not exist",
    ),
    Rule(
        "user-account",
        "the node can't run containers as this user{quote}",
        "Create the account on every node, and check min.user.id and banned.users in "
        "container-executor.cfg.",
        says=r"User \S+ not found|is not whitelisted and has id|Requested user \S+ is banned",
    ),
    Rule(
        "credentials",
        "its credentials were not accepted{quote}",
        "Check its Kerberos ticket or keytab, and the lifetime of its delegation tokens.",
        says="InvalidToken|can't be found in cache|GSS initiate failed|cannot authenticate via",
    ),
    Rule(
        "permission",
        "permission was denied{quote}",
        "Check the owner and mode of that path, and of usercache under the node's local-dirs.",
        says="Permission denied|AccessControlException",
    ),
    Rule(
        "aux-service",
        "the node lacks an auxiliary service{quote}",
        "Add it to yarn.nodemanager.aux-services on every node, and restart them.",
        says=r"The auxService:\S+ does not exist",
    ),
    Rule(
        "unreachable",
        "a host could not be reached{quote}",
        "Check that the service is up, and that its name resolves to an address that other hosts "
        "can reach, not to 127.0.0.1.",
        says="ConnectException|Connection refused|UnknownHostException|NoRouteToHost"
        "|(?:Socket|Connect)TimeoutException",
    ),
)
"""The error beneath a failed localisation, launch or exit."""

UNHEALTHY = Rule(
    "node-unhealthy",
    "its health check failed{quote}",
    "Run the script named by yarn.nodemanager.health-checker.script.path on that node, and read "
    "the NodeManager's log.",
)
HEALTH = (
    _DISK_FULL._replace(because="it is short of disk space{quote}"),
    _BAD_DISKS._replace(because="its disks are bad{quote}"),
)
"""Why a node is unhealthy."""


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
WAITS = (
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
