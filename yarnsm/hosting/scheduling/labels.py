"""Node labels, which cut a cluster into partitions, and node attributes, which describe nodes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from yarnsm.hosting.errors import LabelError
from yarnsm.hosting.stores.values import StoredValues
from yarnsm.lifecycles.node import Node
from yarnsm.records import NodeAttribute, NodeAttributeKey, NodeId, NodeLabel

ADMINS_PREFIX = "rm.yarn.io"
_NAME = re.compile(r"[0-9A-Za-z][\w-]{0,254}", re.ASCII)
_ATTRIBUTE_NAME = re.compile(r"[0-9A-Za-z][\w.-]{0,254}", re.ASCII)


def attribute_name(attribute: NodeAttribute) -> str:
    key = attribute.attribute_key
    return f"{key.attribute_prefix or ADMINS_PREFIX}/{key.attribute_name}"


class Labels:
    """What an administrator has set, which is stored, and what the nodes say of themselves."""

    def __init__(self, stored: StoredValues, most_dropped: int) -> None:
        self._added = stored.within("labels")
        self.mapped = stored.within("labels-of")
        """A label, by a node's id. Port 0 stands for every node on a host."""
        self._attributes = stored.within("attributes-of")
        self.exclusive: dict[str, bool] = dict(self._added)
        """Every known label, and whether only asks that name it may use its nodes."""
        self._own_labels: dict[NodeId, tuple[str, ...]] = {}
        self._own_attributes: dict[NodeId, Sequence[NodeAttribute]] = {}
        self._most_dropped = most_dropped
        self._dropped: dict[str, None] = {}
        """The labels that nodes last ceased to report. They stay known, as others may come."""

    def add(self, labels: Collection[NodeLabel]) -> None:
        known = dict(self.exclusive)
        for label in labels:
            if not _NAME.fullmatch(label.name):
                raise LabelError(
                    f"the label {label.name[:300]!r} must be 1 to 255 letters, digits, '-' and "
                    "'_', and begin with a letter or a digit"
                )
            if known.setdefault(label.name, _is_exclusive(label)) != _is_exclusive(label):
                raise LabelError(
                    f"Exclusivity cannot be modified for an existing label: {label.name}"
                )
        for label in labels:
            self.exclusive[label.name] = self._added[label.name] = _is_exclusive(label)

    def remove(self, names: Collection[str]) -> None:
        self._require_known(names)
        for name in set(names):
            del self.exclusive[name]
            self._added.pop(name, None)
        for place in [place for place, name in self.mapped.items() if name in names]:
            del self.mapped[place]

    def replace(self, labels: Mapping[NodeId, str]) -> None:
        self._require_known(filter(None, labels.values()))
        for place, name in sorted(labels.items()):
            if not place.port:  # a host's label replaces those of its nodes
                for other in [p for p in self.mapped if NodeId.parse(p).host == place.host]:
                    del self.mapped[other]
            if name:
                self.exclusive[name] = self._added[name] = self.exclusive[name]
                self.mapped[str(place)] = name
            elif str(NodeId(place.host, 0)) in self.mapped:
                self.mapped[str(place)] = ""
            else:
                self.mapped.pop(str(place), None)

    def replace_attributes(self, attributes: Mapping[str, Mapping[str, str]]) -> None:
        for name in (name for of_host in attributes.values() for name in of_host):
            if not _ATTRIBUTE_NAME.fullmatch(name):
                raise LabelError(
                    f"the attribute {name[:300]!r} must be 1 to 255 letters, digits, '.', '-' and "
                    "'_', and begin with a letter or a digit"
                )
        for host, of_host in attributes.items():
            if of_host:
                self._attributes[host] = dict(of_host)
            else:
                self._attributes.pop(host, None)

    def note_reported(
        self,
        id: NodeId,
        labels: Sequence[NodeLabel] | None,
        attributes: Sequence[NodeAttribute] | None,
    ) -> None:
        if labels is not None:
            before = self._own_labels.get(id, ())
            self._own_labels[id] = names = tuple(label.name for label in labels)
            for label in labels:
                self.exclusive.setdefault(label.name, _is_exclusive(label))
            if before != names:
                self._drop(before)
        if attributes is not None:
            self._own_attributes[id] = attributes

    def forget(self, id: NodeId) -> None:
        self._drop(self._own_labels.pop(id, ()))
        self._own_attributes.pop(id, None)

    def labels_of(self, node: Node) -> tuple[str, ...]:
        """Return an administrator's label for the node or its host, or else the node's own."""
        name = self.mapped.get(str(node.id), self.mapped.get(str(NodeId(node.id.host, 0))))
        if name is not None:
            return (name,) if name else ()
        return tuple(own for own in self._own_labels.get(node.id, ()) if own in self.exclusive)

    def attributes_of(self, node: Node) -> tuple[NodeAttribute, ...]:
        return *self._own_attributes.get(node.id, ()), *self._admins_attributes(node.id.host)

    def attribute_keys(self) -> list[NodeAttributeKey]:
        sets = *self._own_attributes.values(), *map(self._admins_attributes, self._attributes)
        return list(dict.fromkeys(each.attribute_key for of_node in sets for each in of_node))

    def _drop(self, names: Iterable[str]) -> None:
        for name in names:
            self._dropped[name] = self._dropped.pop(name, None)  # it goes last
        while len(self._dropped) > self._most_dropped:
            del self._dropped[oldest := next(iter(self._dropped))]
            if not any(oldest in each for each in (self._added, *self._own_labels.values())):
                self.exclusive.pop(oldest, None)

    def _admins_attributes(self, host: str) -> list[NodeAttribute]:
        return [
            NodeAttribute(NodeAttributeKey(name, ADMINS_PREFIX), value)
            for name, value in self._attributes.get(host, {}).items()
        ]

    def _require_known(self, names: Iterable[str]) -> None:
        if unknown := set(names) - self.exclusive.keys():
            raise LabelError(f"the cluster has no label {min(unknown)[:300]!r}; add it first")


def _is_exclusive(label: NodeLabel) -> bool:
    return label.is_exclusive is not False
