"""A teacher's own lessons: downloading, testing, uploading and removing them."""
