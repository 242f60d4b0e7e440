"""The generated files against their sources. None of this needs protoc."""

import ast
import hashlib
import importlib
from pathlib import Path

import pytest

from yarnsm import wire

FOLDER = Path(wire.__file__).parent
TOPICS = sorted(path.stem for path in FOLDER.glob("*.proto"))


def declared_in(topic):
    file = importlib.import_module(f"yarnsm.wire.{topic}_pb2").DESCRIPTOR
    return {**file.message_types_by_name, **file.enum_types_by_name}


def test_generated_files_are_not_stale():
    wanted = {}
    for topic in TOPICS:
        source = (FOLDER / f"{topic}.proto").read_text(encoding="utf-8")
        stamp = f"# source: {topic}.proto sha256:{hashlib.sha256(source.encode()).hexdigest()}"
        wanted[f"{topic}_pb2.py"] = wanted[f"{topic}_pb2.pyi"] = stamp
    present = {
        path.name: path.read_text(encoding="utf-8").splitlines()[1]
        for path in FOLDER.glob("*_pb2.py*")
    }
    assert present == wanted, "run `make wire`"


def test_every_type_is_exported_under_its_own_name():
    exported = {name: getattr(wire, name).DESCRIPTOR.full_name for name in wire.__all__}
    assert exported == {
        name: f"yarnsm.wire.{name}" for topic in TOPICS for name in declared_in(topic)
    }


@pytest.mark.parametrize("topic", TOPICS)
def test_stubs_declare_every_field_and_value(topic):
    stub = ast.parse((FOLDER / f"{topic}_pb2.pyi").read_text(encoding="utf-8"))
    stubbed = {
        f"{node.name}.{line.target.id}"
        for node in stub.body
        if isinstance(node, ast.ClassDef)
        for line in node.body
        if isinstance(line, ast.AnnAssign)
    }
    real = {
        f"{name}.{member.name}"
        for name, item in declared_in(topic).items()
        for member in (item.fields if hasattr(item, "fields") else item.values)
    }
    assert real - stubbed == set()
