"""`make bench`: every measured figure of the manual, written into docs/benchmarks.md.

sections                   the page's sections, each a module with a list of `TABLES`: speed,
                           library, fatigue, rigs, muscles, graph, director, sensors, coach
tables, page               figures and goals as rows, and writing rows into the page
running, timing            processes and clocks
recorded                   the figures that tests record, so that nothing is measured twice
datasets, imu_streams      readers of the public data sets, and streams spliced from them
mujoco_body, plain_hmms    the baselines that Winded is compared with
"""
