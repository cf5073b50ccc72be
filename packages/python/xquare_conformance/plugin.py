"""The pytest plugin: one mock for the run, and a Space for each test that asks for `xq`."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import astuple
from typing import Any

import pytest

from .mock import Mock, start_mock
from .space import Space

MOCK = pytest.StashKey[Mock]()
SPACE = pytest.StashKey[Space]()


def mock_of(config: pytest.Config) -> Mock:
    if shared := getattr(config, "workerinput", {}).get("xqmock"):
        return Mock(*shared)
    if MOCK not in config.stash:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        config.stash[MOCK] = stack.enter_context(start_mock())
    return config.stash[MOCK]


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Hands the run's mock to a worker of pytest-xdist, if that is on this machine."""
    if node.gateway.spec.popen:
        with suppress(RuntimeError):  # the worker then tries, and fails only the tests that need a mock
            node.workerinput["xqmock"] = astuple(mock_of(node.config))


@pytest.fixture
def xq(request: pytest.FixtureRequest) -> Iterator[Space]:
    """A new Space in XQUARE's mock. Its journal is shown if the test fails."""
    with closing(Space(mock_of(request.config))) as space:
        request.node.stash[SPACE] = space
        yield space
        del request.node.stash[SPACE]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and SPACE in item.stash:
        report.sections.append(("XQUARE's journal", item.stash[SPACE].journal_text()))
