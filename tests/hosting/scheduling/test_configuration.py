"""Reading capacity-scheduler.xml: what is taken, refused and warned of, and refreshing it."""

import re

import pytest

from tests.hosting.rm.rig import SMALL, ask
from tests.hosting.scheduling.rig import Site, definition, fill, queues
from tests.site_files import write_site_file
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import AccessDeniedError, Caller, CapacityScheduler
from yarnsm.lifecycles.settings import SettingsError

PREFIX = "yarn.scheduler.capacity."
PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption."
TWO = queues(a=25, b=75)
ABSOLUTE = queues(a="[memory=2048,vcores=2]", b="[memory=6Gi,vcores=6]")


@pytest.fixture
def real(shared):
    return lambda name: CapacityScheduler.load(shared / "config/capacity-scheduler" / name)


def write(path, properties):
    whole = {k if k.startswith("yarn.") else PREFIX + k: v for k, v in properties.items()}
    return write_site_file(path, whole)


def test_hadoops_own_file_describes_the_queue_that_no_file_does(real):
    scheduler = real("default.xml")
    assert scheduler.warnings == ()
    assert Site(scheduler=scheduler).queue() == Site({}).queue()
    assert Site({}).shares() == {"default": 1}


def test_the_load_simulators_file_has_three_queues_and_one_can_be_booked(real):
    site = Site(scheduler=real("sls.xml"))
    assert site.scheduler.warnings == ()
    assert site.shares() == {"sls_queue_1": 0.25, "sls_queue_2": 0.25, "sls_queue_3": 0.5}
    site.node()
    wanted, id = definition(site.clock.now(), 60, 2), r.ReservationId(1, 1)
    site.rm.client.submit_reservation(p.ReservationSubmissionRequest("sls_queue_1", wanted, id))
    assert site.shares("sls_queue_1")[str(id)] == 1


def test_the_file_that_passes_validation_runs_a_master_and_names_its_unsupported_key(real):
    site = Site(scheduler=real("validation-pass.xml"))
    [warning] = site.scheduler.warnings
    assert f"{PREFIX}root.auto-create-child-queue.enabled has no effect" in warning
    assert len(site.master().run(site.node())) == 1


def test_the_file_that_fails_validation_is_refused_by_name_and_key(real):
    with pytest.raises(SettingsError, match=r"validation-fail\.xml: .*default\.ordering-policy"):
        real("validation-fail.xml")


@pytest.mark.parametrize("properties", [TWO, queues(a="1w", b="3w"), ABSOLUTE])
def test_percentages_weights_and_amounts_give_the_same_guarantee(properties):
    site = Site(properties)
    site.node()
    assert site.queue("a").queue_configurations[""].effective_min_capacity == SMALL * 2


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("root.a.capacity", "25%", "must be a number, not '25%'"),
        ("root.a.capacity", "25,0", "must be a number"),
        ("root.a.capacity", "NaN", "must be a number"),
        ("root.a.capacity", -25, "from 0 to 100, not -25"),
        ("root.a.capacity", "10001w", "a weight from 0w to 10000w"),
        ("root.a.capacity", "[memory=lots]", "amounts such as"),
        ("root.a.capacity", "${nowhere}", "which is not set"),
        ("root.a.maximum-capacity", 101, "from 0 to 100"),
        ("root.a.state", "PAUSED", "RUNNING or STOPPED, not 'PAUSED'"),
        ("root.a.ordering-policy", "lottery", "fifo or fair"),
        ("root.a.user-limit-factor", -2, "at least -1"),
        ("root.a.user-settings.j.doe.weight", 2, "may be 1 at most"),
        ("root.a.maximum-applications", 1.5, "a whole number"),
        ("root.a.reservable", "yes", "true or false"),
        ("root.a.default-node-label-expression", "gpu", "not among its accessible-node-labels"),
        ("root.a.default-application-lifetime", 61, "can't exceed the maximum, 60"),
        ("root.reservable", True, "only for a leaf"),
        ("root.queues", "a,b,a", "names a queue twice"),
        ("root.queues", "a,b,c.d", "can't have a dot"),
        ("root.queues", "", "at least one queue"),
        ("root.queues", "a", "add up to 100, not 25"),
        ("queue-mappings", "alice:a", "u:USER:QUEUE or g:GROUP:QUEUE"),
        ("queue-mappings", "u:alice:c", "names no queue"),
        ("queue-mappings", "g:staff:root", "names a parent queue"),
        ("resource-calculator", "org.example.Mine", "not 'org.example.Mine'"),
        (f"{PREEMPTION}monitoring_interval", 0, "at least 1"),
    ],
)
def test_a_bad_value_is_refused_with_its_file_key_and_reason(tmp_path, key, value, reason):
    others = {"root.a.accessible-node-labels": "ssd", "root.maximum-application-lifetime": 60}
    path = write(tmp_path / "queues.xml", TWO | others | {key: value})
    with pytest.raises(SettingsError) as refusal:
        CapacityScheduler.load(path)
    assert str(refusal.value).startswith(f"{path}: yarn.")
    assert f"{key} " in str(refusal.value)
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    ("properties", "refusal"),
    [
        (queues(a="1w", b=100), "root.queues .* of one kind"),
        (ABSOLUTE | queues("root.a", c=100), "root.a.queues .* absolute resources if"),
        (ABSOLUTE | queues("root.a", c="[memory=4096]"), "root.a.queues .* more than its"),
        (ABSOLUTE | {"root.a.maximum-capacity": "[memory=1024]"}, "capacity .* less than the"),
        (TWO | {"root.a.accessible-node-labels.gpu.capacity": 60}, "label gpu .* not 60"),
        (TWO | {"root.state": "STOPPED", "root.a.state": "RUNNING"}, "a.state .* root is STOPPED"),
    ],
)
def test_values_that_contradict_each_other_are_refused(properties, refusal):
    with pytest.raises(SettingsError, match=refusal):
        CapacityScheduler(properties)


def test_a_queue_that_allows_more_than_the_cluster_stops_the_start_and_frees_the_store():
    site = Site({})
    with pytest.raises(SettingsError, match=r"root\.a\.maximum-allocation .* cluster's maximum"):
        site.restart(scheduler=CapacityScheduler(TWO | {"root.a.maximum-allocation-mb": 16384}))
    site.restart(scheduler=CapacityScheduler(TWO))
    assert site.shares() == {"a": 0.25, "b": 0.75}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("root.a.capacty", 25),
        ("root.c.capacity", 25),
        ("root.a.maximum-capacity", "[memory=4096]"),
        ("root.a.acl_application_max_priority", "[user=bob max_priority=2]"),
        ("root.auto-queue-creation-v2.enabled", True),
        ("legacy-queue-mode.enabled", False),
        ("mapping-rule-format", "json"),
        ("multi-node-placement-enabled", True),
        (f"{PREEMPTION}intra-queue-preemption.enabled", True),
    ],
)
def test_a_key_that_has_no_effect_is_named_and_logged(caplog, key, value):
    [warning] = CapacityScheduler(TWO | {key: value}).warnings
    assert f"{key} has no effect" in warning
    assert caplog.messages == [warning]


def test_keys_that_would_change_no_decision_draw_no_warning():
    idle = {"schedule-asynchronously.enable": True, "multi-node-placement-enabled": False}
    assert CapacityScheduler(TWO | idle | {"yarn.nodemanager.address": "a:1"}).warnings == ()


def test_preemption_is_turned_on_by_a_second_file(tmp_path):
    own = write(tmp_path / "queues.xml", TWO | {"root.b.disable_preemption": True})
    site = write(tmp_path / "site.xml", {"yarn.resourcemanager.scheduler.monitor.enable": True})
    for paths, disabled in ([own], [True, True]), ([own, site], [False, True]):
        root = Site(scheduler=CapacityScheduler.load(*paths)).queue()
        assert [each.preemption_disabled for each in root.child_queues] == disabled


def test_an_administrator_has_the_file_read_again_and_waiting_work_gets_the_new_share(tmp_path):
    path = write(tmp_path / "queues.xml", TWO | {"root.a.maximum-capacity": 25, "root.x": 1})
    site = Site(scheduler=CapacityScheduler.load(path), acls=True, admin_acl="root")
    node, master = site.node(), site.master(queue="a")
    master.allocate(ask(8))
    assert len(fill(node, master)) == 2
    write(path, queues(a=50, b=25, c=25) | {"root.a.maximum-capacity": 50})
    with pytest.raises(AccessDeniedError):
        site.rm.client.refresh_queues(Caller("alice"))
    assert not fill(node, master)
    site.rm.client.refresh_queues(Caller("root"))
    assert len(fill(node, master)) == 2
    assert (site.shares(), site.scheduler.warnings) == ({"a": 0.5, "b": 0.25, "c": 0.25}, ())


@pytest.mark.parametrize(
    ("properties", "refusal"),
    [
        (queues(a=50, b=60), "must add up to 100"),
        (queues(a=100), "must be STOPPED before root.b is removed"),
        (queues(b=100) | {"root.a.state": "STOPPED"}, "root.a empty, before it is removed"),
        (queues(a=50, b=50) | queues("root.a", c=100), "before it is made another kind"),
        (queues(a=50, b=50) | {"root.b.maximum-allocation-mb": 2048}, "can't fall from"),
        (queues(a=50, b=50) | {"resource-calculator": "DominantResourceCalculator"}, "restart"),
    ],
)
def test_a_refresh_that_is_refused_changes_nothing(properties, refusal):
    site = Site(TWO | {"root.a.maximum-capacity": 25})
    node, master = site.node(), site.master(queue="a")
    master.allocate(ask(8))
    before = site.queue()
    with pytest.raises(SettingsError, match=re.escape(refusal)):
        site.scheduler.refresh(properties=properties | {"root.misspelt": 1})
    assert (site.queue(), site.scheduler.warnings) == (before, ())
    site.rm.client.refresh_queues()  # which reads the properties that were last taken
    assert len(fill(node, master)) == 2


def test_a_file_that_is_half_saved_or_gone_leaves_the_queues_as_they_were(tmp_path):
    path = write(tmp_path / "queues.xml", TWO)
    site = Site(scheduler=CapacityScheduler.load(path))
    for spoil in (lambda: path.write_bytes(path.read_bytes()[:-20]), path.unlink):
        spoil()
        with pytest.raises(SettingsError, match=r"queues\.xml"):
            site.rm.client.refresh_queues()
        assert site.shares() == {"a": 0.25, "b": 0.75}


def test_a_stopped_queue_drains_and_can_then_be_removed():
    site = Site(TWO)
    master = site.master(queue="a")
    site.scheduler.refresh(properties=TWO | {"root.a.state": "STOPPED"})
    assert site.queue("a").state == "DRAINING"
    assert "root.a is STOPPED" in site.rm.report(site.rm.submit("late", queue="a")).diagnostics
    master.finish()
    assert site.queue("a").state == "STOPPED"
    site.scheduler.refresh(properties=queues(b=100))
    assert (site.queue("a"), site.shares()) == (None, {"b": 1})


def test_an_application_whose_queue_is_gone_after_a_restart_is_killed_and_told_why():
    site = Site(TWO)
    orphan, other = site.rm.submit("job", queue="a"), site.rm.submit("job", queue="b")
    node = site.node()
    node.beat()
    node.beat()
    site.restart(scheduler=CapacityScheduler(queues(b=100)))
    assert [site.rm.report(each).state for each in (orphan, other)] == ["KILLED", "ACCEPTED"]
    assert "root.a which no longer exists" in site.rm.report(orphan).diagnostics


def test_a_path_given_for_properties_points_to_load():
    with pytest.raises(TypeError, match="load"):
        CapacityScheduler("capacity-scheduler.xml")


def test_a_huge_user_limit_factor_is_no_limit():
    site = Site({"user-limit-factor": "1e99"})
    assert len(site.master().run(site.node())) == 1
