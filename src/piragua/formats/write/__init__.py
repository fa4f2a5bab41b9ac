"""IR -> files. Each writer first translates a program into the ops that its format has."""
