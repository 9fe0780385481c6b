from tests.channels import *  # noqa: F403
