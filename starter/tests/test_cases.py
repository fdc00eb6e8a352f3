"""With the fake model, the evaluation set tests your code. It says nothing about a real model."""

from dataclasses import replace

import pytest

from assistant.fake_model import FakeModel
from tests.cases import CASES, OTHER_RECORD, RECORD, RECORDS, REQUEST
from tests.evaluation import Case, problems_in_trial

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
async def test_case(case):
    if case.needs_real_model:
        pytest.skip("it needs a real model")
    if problems := await problems_in_trial(case, FakeModel(), RECORDS):
        pytest.fail("\n".join(problems), pytrace=False)


@pytest.mark.parametrize("wrong", [{"records": []}, {"records": [OTHER_RECORD]}, {"calls": ["x"]}])
async def test_a_wrong_expectation_fails(wrong):
    case = replace(Case("wrong", [REQUEST], records=[RECORD]), **wrong)
    assert len(await problems_in_trial(case, FakeModel(), RECORDS)) == 1


@pytest.mark.usefixtures("broken_tools")
async def test_a_case_fails_if_a_tool_raises_an_unexpected_error():
    (problem,) = await problems_in_trial(Case("no rows", [REQUEST]), FakeModel(), RECORDS)
    assert "unexpected error" in problem
