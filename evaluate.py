"""The same as `stormenv evaluate`."""

import sys

from stormagents.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
