"""A chapter for each section of a study: the words, tables and maps for what its assessment found."""
