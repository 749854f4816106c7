"""Reads a table from a CSV, Excel or Parquet file.

`opening` turns a file into sheets, `schema` infers what each column of a sheet is for, and `rows`
reads its rows as series. `times` and `cells` parse the times and the numbers.
"""
