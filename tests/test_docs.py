import json
import re

import pytest
import typer.main

from paraph.errors import Cause
from paraph.formats.mandate_files import parse_mandate
from paraph.jobs.parsing import CHEQUE_JOB_FIELDS
from paraph.jobs.wire import Result
from paraph.settings import Settings
from paraph.verdict import Reason
from paraph_workers.cli import app
from tests.support.docs import ROOT, examples

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(group=None, path="paraph"):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        yield from (
            commands(command, f"{path} {name}") if hasattr(command, "commands") else [(f"{path} {name}", command)]
        )


def test_every_command_has_an_example_of_itself():
    assert [path for path, command in commands() if path not in command.help.partition("Example:")[2]] == []


def test_every_setting_field_reason_and_cause_is_documented():
    reference, wire = ((ROOT / f"docs/{name}.md").read_text() for name in ("reference", "wire"))
    assert [name for name in Settings.__struct_fields__ if f"`PARAPH_{name.upper()}`" not in reference] == []
    assert [name for name in (*CHEQUE_JOB_FIELDS, *Reason, *Cause) if f"`{name}`" not in wire] == []


def test_the_sample_result_and_mandate_are_real_ones():
    assert set(json.loads(examples("docs/wire.md", "json")[0])) == set(Result.__dataclass_fields__) - {"KIND"}
    assert len(parse_mandate(examples("docs/accounts.md", "toml")[0]).rules) == 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
