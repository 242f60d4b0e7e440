"""Wait for states under asyncio. Timers fire while you wait, with no thread."""

import asyncio

from yarnsm import AMRMClient, ResourceManager
from yarnsm.records import ApplicationTimeoutType


async def be_master(rm, app_id):
    master = AMRMClient(rm.master, rm.report(app_id).current_application_attempt_id)
    master.register()
    for step in range(1, 4):
        await asyncio.sleep(0.1)
        master.allocate(progress=step / 3)
    master.unregister()


async def watch(rm, app_id):
    await rm.wait_async(app_id, timeout=30)
    report = rm.report(app_id)
    print(report.name, report.state, report.diagnostics)


async def main():
    with ResourceManager() as rm:
        worker = rm.submit("worker", unmanaged_am=True)
        idler = rm.submit("idler", application_timeouts={ApplicationTimeoutType.LIFETIME: 1})
        await asyncio.gather(watch(rm, worker), watch(rm, idler), be_master(rm, worker))


asyncio.run(main())
