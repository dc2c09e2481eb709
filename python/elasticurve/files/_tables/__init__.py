"""Delimited text and DataFrames: parsing, column roles and layouts."""
