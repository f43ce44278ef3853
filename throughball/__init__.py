"""Soccer video in, tables of passes out."""
