from geohazard.cli.main import main

raise SystemExit(main())
