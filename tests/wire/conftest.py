from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet


@pytest.fixture(scope="session")
def recording():
    """The file of descriptors that were recorded from Hadoop's jars."""
    return Path(__file__).parents[1] / "hadoop" / "recorded" / "descriptors.binpb"


@pytest.fixture
def hadoop_files(recording):
    return FileDescriptorSet.FromString(recording.read_bytes()).file
