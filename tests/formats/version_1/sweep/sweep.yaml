format_version: 1
keys:
  seed: [1, 2]
files: [seed=1.nc, seed=2.nc]
