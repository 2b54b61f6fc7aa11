import pytest

pytest.register_assert_rewrite("scale.cases")
