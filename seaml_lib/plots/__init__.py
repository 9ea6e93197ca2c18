"""The look of figures, and the explorers."""

STYLE_VARIABLE = "SEAML_STYLE"  # through this, `--style` reaches a notebook's kernel
