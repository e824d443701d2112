"""`ammon-report`: a run as one HTML page, or as one figure."""
