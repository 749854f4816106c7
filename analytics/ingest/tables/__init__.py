"""Reads a table from a CSV, Excel or Parquet file.

`opening` finds the raw tables in a file, `schema` infers what each of their columns is for, and
`rows` reads their rows as series. `times` and `cells` parse the times and the numbers.
"""
