import pytest
from formats.model_files import legacy_linear, pir_linear


@pytest.fixture(params=[legacy_linear, pir_linear])
def linear(request):
    return request.param()
