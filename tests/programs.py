"""Programs of the system that some tests drive."""

import os
import shutil

import pytest


def system_program(*names):
    """The first of these that is installed. Skips the test on a machine with none, except in CI."""
    for name in names:
        if path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"):
            return path
    return missing(f"{names[0]} is not installed")


def missing(reason):
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
