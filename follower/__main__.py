"""`python -m follower`."""

import sys

from follower.cli import main

sys.exit(main())
