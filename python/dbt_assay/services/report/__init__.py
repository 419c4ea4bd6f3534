"""The web pages, which the offline report and the server share.

`content` reads the warehouse, `summary` and `dataset` shape that into the pages' JSON, and `document` puts the
scripts of `static/` into one HTML file.
"""
