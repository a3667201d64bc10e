"""The method `selection`: SVMs that choose their own training photos."""
