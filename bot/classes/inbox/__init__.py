"""Questions that learners pass on from /ask, and their teachers' replies."""
