"""Finds albums, trips and photos by what is known about them and what they show. `ranking.search` is the way in."""
