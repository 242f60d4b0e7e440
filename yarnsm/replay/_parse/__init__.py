"""From text to records: a package for each kind of log, and the batch that they all give."""
