"""`seaml reproduce --profile paper` on two jobs against one. Unlike the others, this measures wall time."""
