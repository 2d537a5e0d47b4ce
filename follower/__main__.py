"""`python -m follower`."""

import sys

from follower.cli.main import main

sys.exit(main())
