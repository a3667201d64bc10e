"""`python -m eventrec`, which the plugins use because it needs no PATH."""

from eventrec.cli.main import main

main()
