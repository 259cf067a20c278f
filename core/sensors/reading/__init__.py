"""Reading accelerometer files.

accelerations   one recording, read from files, zips or folders, or written
index           a list of labelled recordings
columns         a table's accelerometer and time columns, as a track for each sensor
phones          the exports of phyphox and Sensor Logger, as such tracks
units           the unit of each track, inferred from gravity
merging         the tracks, resampled onto one clock
"""
