"""Changes to an application on one node that are outside its chart."""

from __future__ import annotations

from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.inputs import Creation, Update
from yarnsm.lifecycles.nm_app.entity import NMApp
from yarnsm.records import ApplicationId, record


@record
class Create(Creation[NMApp]):
    machine = "nm-app"
    id: ApplicationId
    user: str = ""

    def build(self, ctx: Context) -> NMApp:
        return NMApp(id=self.id, user=self.user)


@record
class Forget(Update[NMApp]):
    """Drop an application whose logs have been dealt with."""

    machine = "nm-app"
    id: ApplicationId

    def apply(self, app: NMApp, ctx: Context) -> None:
        if app.retired:
            del ctx.nm_apps[self.id]
