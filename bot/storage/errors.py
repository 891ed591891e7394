"""What can go wrong in a transaction. After any of these, nothing has been saved."""


class Unavailable(Exception):
    """The database is locked, full, damaged or can't be reached."""


class Damaged(Unavailable):
    """SQLite's file is corrupt. The message says what to do."""


class Conflict(Exception):
    """The experiment changed after it was loaded."""


class OverQuota(Exception):
    """The learner's arrays would take more room than is allowed."""


class DiskFull(Exception):
    """A server's files would take more than its share of the room that the host allows."""


class Erased(Exception):
    """The learner or their class was erased after this command arrived."""


class Repeated(Exception):
    """This interaction has been applied already."""


class InUse(Exception):
    """A bot is running on this database."""
