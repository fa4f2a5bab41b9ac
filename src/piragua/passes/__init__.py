"""IR -> IR transformations, which know nothing of files or processors."""
