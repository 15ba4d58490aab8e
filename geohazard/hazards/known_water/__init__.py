"""Water that is on the plan already: the structures, their barrier pillars, and the ground they rule."""
