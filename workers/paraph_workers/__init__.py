"""The service around the library: Celery workers, intake, the sweeper and the command line."""


def __getattr__(name: str) -> object:
    # `celery -A paraph_workers` looks for this name. Building the app on import would slow every command.
    if name != "app":
        raise AttributeError(f"module 'paraph_workers' has no attribute {name!r}")
    from paraph_workers.worker import app

    return app
