"""The store: S3, or a folder."""
