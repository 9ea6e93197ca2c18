"""Results as a reader sees them: tables in CSV, Markdown, HTML and LaTeX."""
