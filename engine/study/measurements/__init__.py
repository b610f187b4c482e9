"""Which of a target's values are measurements: the one answer for training and for service.

A value that a historian held or drew between samples is none, nor is an analyser's test gas.
`history` decides with hindsight, and `recording` as the rows come.
"""
