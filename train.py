"""The same as `stormenv train`."""

import sys

from stormagents.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
