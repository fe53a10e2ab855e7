from forest_core.cli import main

raise SystemExit(main())
