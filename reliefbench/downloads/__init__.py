"""Getting source files: from a mirror or a URL, whole and verified."""
