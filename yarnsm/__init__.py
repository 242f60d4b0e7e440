"""Apache Hadoop YARN's lifecycles as a Python engine."""
