"""The errors beneath an ending, and beneath an unhealthy node."""

from yarnsm.replay._causes.table import Rule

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
        says="Permission denied|AccessControlException|Can't create directory"
        "|required privilege is not held",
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
