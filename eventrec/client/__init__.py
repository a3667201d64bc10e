"""The Python client. Start with ``from eventrec.client.api import Client``."""
