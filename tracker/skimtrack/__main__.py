import sys

from skimtrack.cli import main

sys.exit(main())
