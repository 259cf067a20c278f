"""Baking a library of files.

plan       the inputs, and the files that each will produce
stamps     what each output was made from, so that a rerun skips what is up to date
workers    sharing the tasks among processes
lifeline   ending those processes when their parent dies
"""
