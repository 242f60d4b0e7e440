"""A scenario's settings, as the files that yarnsm reads."""

import json

from tests.site_files import write_site_file


def write_site(scenario, folder):
    if scenario.profiles:
        (folder / "resource-profiles.json").write_text(json.dumps(scenario.profiles))
    return write_site_file(folder / "yarn-site.xml", scenario.settings)
