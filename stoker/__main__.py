"""The start of the `stoker` command. The process is Stoker's own, so its folders come first."""

import sys

from stoker import ROOT


def main() -> int:
    sys.path.insert(0, str(ROOT))
    from stoker import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
