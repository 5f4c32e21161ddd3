import re
import shlex

import pytest

from docs.generate import PAGES
from warehouse.cli.main import app
from warehouse_tests.support import CHECKOUT, run_warehouse

DOCS = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (CHECKOUT / "docs" / name).read_text(encoding="utf-8") == PAGES[name](), "run `make docs`"


def test_links_lead_somewhere():
    links = [(page, link) for page in DOCS for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and not [(page.name, link) for page, link in links if not (page.parent / link).exists()]


def test_the_readmes_questions_have_answers(real_warehouse):
    commands = re.findall(r"^warehouse ((?:query|trace|status|quality) ?.*?)(?: +#.*)?$", DOCS[0].read_text(), re.M)
    assert len(commands) >= 3
    for command in commands:
        assert re.search(r"202\d", real_warehouse.run(*shlex.split(command)).stdout), command


def test_every_command_has_an_example():
    assert all("Example: " in command.callback.__doc__ for command in app.registered_commands)
    assert "trace" in run_warehouse("--help").stdout
