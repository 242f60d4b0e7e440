"""A job of each kind. formats/jobs-1.db and formats/events-2.jsonl hold them, and never change."""

START = 1_700_000_000_000


def fill(jobs, clock):
    def run(id, host, seconds):
        started = jobs.start(id, host)
        clock.advance(seconds * 1000)
        return started

    jobs.submit("nightly/ü 1", max_attempts=3, backoff=[1, 2], metadata={"argv": ["make", "ü"]})
    run("nightly/ü 1", "w1", 2).finish(3, "no input")
    clock.advance(1000)
    run("nightly/ü 1", "w2", 1).lost()
    run("nightly/ü 1", "w1", 4).finish(0)
    jobs.submit("fails", max_attempts=2)
    run("fails", "w1", 1).finish(7)
    run("fails", "w2", 1).finish(7)
    jobs.submit("slow", run_timeout=5)
    run("slow", "w1", 6).lost()
    jobs.submit("killed")
    run("killed", "w2", 1)
    jobs.kill("killed", "by alice")
    jobs.submit("runs", timeout=3600)
    run("runs", "w3", 1)
    jobs.submit("waits", priority=4)


def facts(jobs):
    """All that can be asked of every job, but for the time that a live one has left."""
    return {
        job.id: (
            job.state,
            job.metadata,
            {**job.report().to_dict(), "app_timeouts": None},
            [
                (r.host, r.outcome, r.exit_code, r.start_time, r.finish_time, r.status())
                for r in job.runs
            ],
        )
        for job in jobs.values()
    }
