"""The exercises: a folder for each assignment and each lesson, and a file for each exercise."""
