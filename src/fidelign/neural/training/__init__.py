"""From a corpus to a model folder, in a run that can be killed and resumed."""
