"""A chart of one's own: applications wait in HELD until somebody releases them.

Try it:  python held.py  &&  yarnsm replay held.jsonl --chart held:CHART
         yarnsm diagram app --chart held:CHART -o held.svg
"""

from enum import auto

import yarnsm
from yarnsm import app
from yarnsm.machine import State, on
from yarnsm.records import YarnApplicationState, record


class Extra(State):
    HELD = auto()


@record
class Release(app.AppEvent):
    by: str


submitted = app.State.SUBMITTED
(accept,) = app.CHART.rows_for(submitted, app.AppAccepted)

CHART = app.CHART.derive(
    states={Extra.HELD: YarnApplicationState.SUBMITTED},
    events=[Release],
    rows={
        submitted: [on(app.AppAccepted, to=Extra.HELD)],
        Extra.HELD: [
            on(Release, to=app.State.ACCEPTED, do=accept.action),
            *app.CHART.rows_for(submitted, app.Kill),
            *app.CHART.rows_for(submitted, app.NodeUpdate),
        ],
    },
)

if __name__ == "__main__":
    host = yarnsm.MemoryHost(charts=[CHART], log="held.jsonl")
    job = host.submit("nightly")
    print(job.state, "shows as", job.public_state)
    host.send(Release(job.id, by="alice"))
    print(job.state, "with", job.current_attempt)
