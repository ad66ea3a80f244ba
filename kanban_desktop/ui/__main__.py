from kanban_desktop.ui.main import main

raise SystemExit(main())
