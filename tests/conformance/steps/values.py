"""Small messages that several protocols' requests hold."""

from yarnsm import wire


def resource(memory, vcores=1):
    """As Hadoop's clients write it, with each amount twice."""
    message = wire.ResourceProto(memory=memory, virtual_cores=vcores)
    message.resource_value_map.add(key="memory-mb", value=memory, units="Mi", type="COUNTABLE")
    message.resource_value_map.add(key="vcores", value=vcores, units="", type="COUNTABLE")
    return message


def priority(number):
    return None if number is None else wire.PriorityProto(priority=number)
