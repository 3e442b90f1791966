"""The exit statuses. The last two are what a shell gives for those signals."""

TASKS_FAILED = 1
MISTAKE = 2
INTERRUPTED = 130
BROKEN_PIPE = 141
