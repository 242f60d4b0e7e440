"""The few RDD operations that replay uses, run in this process, so that the tests are quick.

As on Spark, all that passes between the driver and a task is pickled.
"""

import pickle
from itertools import chain, pairwise


def sent(value):
    return pickle.loads(pickle.dumps(value))


class Context:
    defaultParallelism = 2  # noqa: N815

    def __init__(self):
        self.collected = 0

    def parallelize(self, items, count):
        ends = [len(items) * n // count for n in range(count + 1)]
        return Dataset(self, [sent(items[start:end]) for start, end in pairwise(ends)])


class Dataset:
    def __init__(self, context, partitions):
        self.context, self.partitions = context, partitions

    def mapPartitionsWithIndex(self, function):  # noqa: N802
        done = [list(sent(function)(n, iter(sent(p)))) for n, p in enumerate(self.partitions)]
        return Dataset(self.context, done)

    def flatMap(self, function):  # noqa: N802
        done = [list(chain(*map(sent(function), sent(p)))) for p in self.partitions]
        return Dataset(self.context, done)

    def map(self, function):
        return Dataset(self.context, [list(map(sent(function), p)) for p in self.partitions])

    def repartitionAndSortWithinPartitions(self, count, partition_of):  # noqa: N802
        pairs = sorted(chain(*self.partitions), key=lambda pair: pair[0])
        partitions = [[p for p in pairs if partition_of(p[0]) == n] for n in range(count)]
        return Dataset(self.context, partitions)

    def cache(self):
        return self

    def union(self, other):
        return Dataset(self.context, self.partitions + other.partitions)

    def collect(self):
        data = pickle.dumps(list(chain(*self.partitions)))
        self.context.collected += len(data)
        return pickle.loads(data)
