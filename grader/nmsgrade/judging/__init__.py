"""Turn a student's work into a result. Their code runs in a confined worker, and nowhere else."""
