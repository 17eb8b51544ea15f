"""Work in shards: on this machine's cores or on a Dask cluster, with a checkpoint."""
