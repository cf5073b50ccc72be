"""XQUARE's mock for tests. With pytest, ask for the fixture `xq`. The types of answers are in `control`."""

from .mock import ControlError, Mock, start_mock
from .space import Space

__all__ = ["ControlError", "Mock", "Space", "start_mock"]
