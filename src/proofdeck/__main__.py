"""python -m proofdeck"""

import sys

from proofdeck.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
