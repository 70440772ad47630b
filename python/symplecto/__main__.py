"""The `symplecto` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's handler would wait for the whole command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["symplecto", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
