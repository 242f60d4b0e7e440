"""Fuzz one of the targets with atheris. What fails is saved in the working folder."""

import sys
from contextlib import chdir
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory


def main(name, *options):
    import atheris

    with atheris.instrument_imports(include=["yarnsm"]):
        from tests.replay.fuzz.mutation import mutate
        from tests.replay.fuzz.targets import TARGETS

    def either_mutation(data, most, seed):
        return (mutate(data, Random(seed)) if seed % 2 else atheris.Mutate(data, most))[:most]

    target, seeds = TARGETS[name]
    options = [f"-artifact_prefix={Path.cwd()}/", "-max_len=20000", "-timeout=10", *options]
    with TemporaryDirectory() as scratch, chdir(scratch):
        (corpus := Path("corpus")).mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
        atheris.Setup([name, str(corpus), *options], target, custom_mutator=either_mutation)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
