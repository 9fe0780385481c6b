import pytest


@pytest.fixture
def switch_off(services):
    def switch(*names):
        features = services.desk.features.model_copy(update=dict.fromkeys(names, False))
        services.desk = services.desk.model_copy(update={"features": features})

    return switch
