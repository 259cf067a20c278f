"""Baking a library of files.

plan       the inputs, and the files that each will produce
stamps     what each output was made from, so that a rerun skips what is up to date
reports    each input's outcome as JSON, and merging those of shards
workers    sharing the tasks among processes
lifeline   ending those processes when their parent dies
"""
