"""Homework: lessons, quizzes and challenges with a deadline."""
