"""A store in an S3 bucket. Endpoint and credentials come from boto3's own settings."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError, FlexibleChecksumError

from paraph.engine.imaging.sources import check_size
from paraph.errors import ObjectUnavailable, StoreUnavailable
from paraph.storage.store import OWN_RECORDS

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

# Codes that come with a status of 4xx, but are about the moment or the credentials, and not the object.
PASSING = re.compile("Timeout|Throttl|SlowDown|Token|Skew|Signature|AccessKey|OperationAborted")


class S3Store:
    def __init__(self, bucket: str, prefix: str = "") -> None:
        self.bucket = bucket
        self.prefix = prefix.strip("/") + "/" if prefix.strip("/") else ""

    @cached_property
    def _client(self) -> "S3Client":
        import boto3  # It takes a third of a second, which a client that only waits should not pay.
        from botocore.config import Config
        from botocore.session import get_session

        # boto3 would wait minutes for a hung endpoint. The ledger retries, so a stage gives up inside its time limit.
        impatient = Config(
            connect_timeout=2,
            read_timeout=4,
            parameter_validation=False,
            retries={"mode": "standard", "total_max_attempts": 2},
        )
        session = get_session()
        # Parsing the dates of a reply, which nothing reads, is a tenth of a request's CPU.
        session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
        return boto3.session.Session(botocore_session=session).client("s3", config=impatient)

    def get(self, key: str) -> bytes | None:
        with self._reachable():
            try:
                reply = self._client.get_object(Bucket=self.bucket, Key=self.prefix + key)
            except self._client.exceptions.NoSuchKey:
                return None
            with closing(reply["Body"]) as body:
                check_size(reply["ContentLength"])
                return body.read()

    def put(self, key: str, data: bytes) -> None:
        with self._reachable():
            self._client.put_object(Bucket=self.bucket, Key=self.prefix + key, Body=data)

    def delete(self, key: str) -> None:
        with self._reachable():
            self._client.delete_object(Bucket=self.bucket, Key=self.prefix + key)

    def keys(self, prefix: str) -> Iterator[str]:
        with self._reachable():
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self.bucket, Prefix=self.prefix + prefix
            )
            for page in pages:
                yield from (entry["Key"].removeprefix(self.prefix) for entry in page.get("Contents", []))

    def check(self) -> None:
        self.get(f"{OWN_RECORDS}/probe")

    def url(self, key: str) -> str:
        return f"s3://{self.bucket}/{self.prefix}{key}"

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        # botocore's messages quote the key, which may hold an account number, so only the kind of failure is kept.
        try:
            yield
        except ClientError as error:
            code, status = error.response["Error"].get("Code"), error.response["ResponseMetadata"]["HTTPStatusCode"]
            lasting = 400 <= status < 500 and status not in (408, 429) and not PASSING.search(str(code))
            failure = ObjectUnavailable if lasting else StoreUnavailable
            raise failure(f"the bucket {self.bucket} failed: {code}") from None
        except BotoCoreError as error:
            failure = ObjectUnavailable if isinstance(error, FlexibleChecksumError) else StoreUnavailable
            raise failure(f"the bucket {self.bucket} failed: {type(error).__name__}") from None
