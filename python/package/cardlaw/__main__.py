"""The `cardlaw` command."""

import signal
import sys

from cardlaw._native import run_command


def main() -> None:
    # Python would only note a Ctrl-C, to raise it once the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command(["cardlaw", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
