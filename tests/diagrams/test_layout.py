from itertools import combinations, pairwise

import pytest

from tests.diagrams.samples import WASHER, each_table
from yarnsm import releases
from yarnsm.diagrams import compose
from yarnsm.diagrams.excerpt import Excerpt
from yarnsm.diagrams.layout import lay_out
from yarnsm.diagrams.shapes import TEXT_SIZE, Rectangle, Text, Track, text_width
from yarnsm.diagrams.subject import select
from yarnsm.lifecycles import CHARTS

PAGE_WIDTH = 900


def page_of(chart, around=None, **options):
    subject = select(chart, **options)
    return lay_out(compose.draw(subject, Excerpt(subject, around=around)))


def shapes(page, kind):
    return [shape for part in page.parts for shape in part.shapes if isinstance(shape, kind)]


def bounds(shape):
    if isinstance(shape, Rectangle):
        x, y = shape.corner
        return x, y, x + shape.width, y + shape.height
    (x, y), width = shape.at, text_width(shape.text, shape.size, bold=shape.ink.bold)
    left = x if shape.anchor == "start" else x - width
    return left, y - shape.size * 0.8, left + width, y + shape.size * 0.2


def legs(track):
    return [
        (min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y))
        for a, b in pairwise(track.points)
    ]


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def contains(outer, inner):
    return (
        outer[0] <= inner[0]
        and outer[1] <= inner[1]
        and inner[2] <= outer[2]
        and inner[3] <= outer[3]
    )


def frames(page):
    return {p.meaning["state"]: bounds(p.shapes[0]) for p in page.parts if "state" in p.meaning}


def assert_tidy(page):
    words = {bounds(text): text.text for text in shapes(page, Text)}
    lines = [leg for track in shapes(page, Track) for leg in legs(track)]
    assert all(contains((0, 0, page.width, page.height), area) for area in [*words, *lines])
    assert not [(words[a], words[b]) for a, b in combinations(words, 2) if overlap(a, b)]
    innermost = {
        area: state
        for state, area in frames(page).items()
        if not any(other.startswith(f"{state}.") for other in frames(page))
    }
    obstacles = {**words, **innermost}
    assert not [
        name for area, name in obstacles.items() if any(overlap(area, leg) for leg in lines)
    ]


@each_table
def test_nothing_overlaps_or_leaves_the_page(table):
    assert_tidy(page_of(table))


@pytest.mark.parametrize("machine", releases.MACHINES)
@pytest.mark.parametrize("release", ["2.2.0", "2.7.3", "3.0.3"])
def test_other_releases_and_differences_are_tidy_too(machine, release):
    assert_tidy(page_of(machine, hadoop=release))
    assert_tidy(page_of(machine, diff=release))


@pytest.mark.parametrize("state", CHARTS["nm-container"].table.states)
def test_neighbourhoods_are_tidy(state):
    assert_tidy(page_of("nm-container", around=state))


@pytest.mark.parametrize("around", [None, *WASHER.states])
def test_children_lie_inside_their_parents_and_no_other_state(around):
    page = page_of(WASHER, around=around)
    assert_tidy(page)
    for (first, a), (second, b) in combinations(frames(page).items(), 2):
        assert contains(a, b) if second.startswith(f"{first}.") else not overlap(a, b)


@each_table
def test_text_is_still_ten_pixels_high_at_page_width(table):
    assert TEXT_SIZE * PAGE_WIDTH / page_of(table).width >= 10


@each_table
def test_arrows_start_and_end_at_their_states(table):
    page = page_of(table)
    near = {s: (a[0] - 1, a[1] - 1, a[2] + 1, a[3] + 1) for s, a in frames(page).items()}
    for part in (part for part in page.parts if "source" in part.meaning):
        first, *_, last = part.shapes[0].points
        assert contains(near[part.meaning["source"]], first * 2)
        assert contains(near[part.meaning["target"]], last * 2)


@each_table
def test_arrows_share_a_lane_only_if_they_share_a_target(table):
    tracks = [
        (p.meaning["target"], p.shapes[0]) for p in page_of(table).parts if "target" in p.meaning
    ]
    lanes = [(target, legs(track)[1]) for target, track in tracks if len(track.points) == 4]
    for (one, a), (other, b) in combinations(lanes, 2):
        assert one == other or a[0] != b[0] or a[3] < b[1] or b[3] < a[1]


def test_nm_container_states_lie_inside_their_sub_state_inside_their_public_state():
    chart = CHARTS["nm-container"]
    page = page_of(chart)
    groups = {
        part.shapes[1].text: bounds(part.shapes[0])
        for part in page.parts
        if isinstance(part.shapes[1], Text) and part.shapes[1].text.startswith(("C_", "CSS_"))
    }
    for state, frame in frames(page).items():
        inner = chart.public[state]
        assert {name for name, area in groups.items() if overlap(area, frame)} == {
            inner,
            chart.outer[inner],
        }
        assert contains(groups[inner], frame)
        assert contains(groups[chart.outer[inner]], groups[inner])
