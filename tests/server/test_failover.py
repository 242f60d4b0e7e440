import os

import pytest

from tests.database_server import PASSWORD
from tests.server.failover import IDS, fail_over

pytestmark = pytest.mark.slow


@pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
def test_failovers_lose_no_acknowledged_application(postgresql, tmp_path):
    pair = fail_over(postgresql, tmp_path, failovers=4, seed=1)
    assert pair.seconds.keys() == {"SIGKILL", "SIGSTOP"}
    assert len(pair.acknowledged) >= 8
    assert pair.lost == set()
    assert pair.errors == {"org.apache.hadoop.ipc.StandbyException"}
    logs = "".join((tmp_path / id / "log").read_text() for id in IDS)
    assert "another writer is using the store" in logs
    assert PASSWORD not in logs
