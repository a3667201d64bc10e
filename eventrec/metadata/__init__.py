"""Reads what files hold: their containers, Exif, IPTC and XMP. It knows nothing of albums, tags or sidecars."""
