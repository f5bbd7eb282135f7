"""The geometry of each chart, in pixels. Its markup is the template of the same name."""
