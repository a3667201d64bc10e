"""What is kept on disk, behind typed records. All SQL is here.

Each store has one writer. The worker writes the index and the undone photos, and the daemon the rest of the intent.
"""
