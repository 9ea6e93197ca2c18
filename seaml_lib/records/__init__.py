"""Records: the stored result of every task, and the test that a new result agrees with it."""
