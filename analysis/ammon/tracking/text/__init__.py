"""The text reader. All detection of delimiters, headers, decimal marks and timestamp formats is in this package."""
