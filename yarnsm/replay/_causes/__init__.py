"""Why an application, an attempt, a container or a node went wrong.

`table` holds the rules, as data. The other modules follow the chain from one entity to the next:
an application to its attempts, to their AM containers, to their nodes.
"""
