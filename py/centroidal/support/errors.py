"""The failure and the caution that are addressed to users."""


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the value and the remedy."""


class ClusteringWarning(UserWarning):
    """The result is usable, but differs from what was asked for."""
