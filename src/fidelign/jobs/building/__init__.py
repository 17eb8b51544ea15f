"""The stages of ``build``, the record that lets a rerun pass over them, and the report."""
