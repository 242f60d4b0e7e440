"""The named scenarios whose daemon log is kept, by its level, for what public logs lack."""

LOGGED = {
    "restart-preserves-work": "INFO",  # recovery, and container ids with an epoch
    "restart-after-a-kill": "DEBUG",  # recovery of what had ended shows only at this level
    "master-is-preempted": "INFO",
    "node-drains": "INFO",
    "unused-container-expires": "INFO",
    "success": "DEBUG",
    "kill-in-new-saving": "INFO",  # an invalid event
}
