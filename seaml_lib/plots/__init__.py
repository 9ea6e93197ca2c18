"""The look of figures and tables, and the explorers."""
