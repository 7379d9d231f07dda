"""Messages as the command shows them."""

from centroidal.cli.flags import with_flags


def as_printed(message):
    options = getattr(message, "options", ())
    return with_flags(message, {name: "--" + name.replace("_", "-") for name in options})
