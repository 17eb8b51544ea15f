"""Progress messages. They go to the logger ``fidelign``, which the command line prints."""

import logging

log = logging.getLogger("fidelign")
