"""What one notebook may use. Times are CPU time, so a busy machine changes no grade.

The limits on one cell and on one call are `nmslab`'s, so that `nmslab check` has the same.
"""

NOTEBOOK_SECONDS = 120
GRACE_SECONDS = 2  # for a cell that ignores the interrupt, before its process is killed
IDLE_SECONDS = 5  # spent waiting or asleep, in one cell or test
MEMORY_BYTES = 2**30
FILE_BYTES = 100 * 2**20  # in the scratch folder
MOST_FILES = 2_000
