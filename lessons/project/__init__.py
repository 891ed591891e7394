"""#project: the whole job on a real table, from a first look to a report."""
