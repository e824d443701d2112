"""The benchmark workloads in other simulators. compare.py runs each as `python -m peers.MODULE`."""
