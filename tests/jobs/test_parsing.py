import datetime
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.bank.accounts.names import canonical_account, read_micr_accounts
from paraph.errors import MalformedJob
from paraph.jobs.parsing import ChequeJob, parse_cheque_job

JOB = {"job_id": "7f3a", "account": "021000021:12345678", "image": "a.tif"}


def test_every_documented_field_is_read():
    extras = {"amount": "0000125000", "serial": "101", "date": "2027-01-04", "batch": "b", "region": "1, 2,30,40"}
    job = parse_cheque_job(JOB | extras | {"kind": "verify", "metadata": "{", "version": "1"})
    assert job == ChequeJob(False, (JOB["account"],), "a.tif", 125000, (1, 2, 30, 40), datetime.date(2027, 1, 4))


def test_an_empty_optional_field_is_an_absent_one():
    assert parse_cheque_job(JOB | {"amount": "", "region": "", "date": ""}) == parse_cheque_job(JOB)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"account": ""}, "account"),
        ({"account": " "}, "account"),
        ({"account": "caf\ufffd"}, "UTF-8"),
        ({"job_id": "a\nb"}, "job_id"),
        ({"amount": "1250.00"}, "minor units"),
        ({"amount": "-1"}, "amount"),
        ({"ammount": "9999999"}, "ammount"),
        ({"date": "01/02/2027"}, "YYYY-MM-DD"),
        ({"region": "1,2,0,4"}, "region"),
        ({"kind": "enrol"}, "kind"),
        ({"version": "2"}, "version"),
        ({"image": "a" * 2000}, "URL"),
        ({"metadata": "a" * 70_000}, "characters"),
    ],
)
def test_a_malformed_job_is_refused_with_what_is_wrong(change, named):
    with pytest.raises(MalformedJob, match=named):
        parse_cheque_job(JOB | change)


@given(st.dictionaries(st.sampled_from([*JOB, "amount", "date", "region", "kind", "version"]), st.text(max_size=12)))
def test_any_fields_parse_or_are_malformed(fields):
    with suppress(MalformedJob):
        assert parse_cheque_job(JOB | fields).accounts


@pytest.mark.parametrize("spelling", ["021000021:0012345678", "021000021: 1234-5678 ", "0210-0002-1:0 12345678"])
def test_a_micr_account_has_one_spelling(spelling):
    assert canonical_account(spelling) == "021000021:12345678"


@pytest.mark.parametrize("account", ["007", "A-1", "Zoë & Co/../x", "021000021:0"])
def test_other_accounts_are_kept_as_written(account):
    assert canonical_account(account) == account


@pytest.mark.parametrize("line", ["Account", '"021000021:42"', "021000021:1.23E+11", "021000021:42;Smith"])
def test_a_list_of_accounts_is_refused_at_the_line_that_is_not_one(line):
    with pytest.raises(MalformedJob, match="line 3"):
        list(read_micr_accounts(["021000021:7\r\n", "\n", line]))
