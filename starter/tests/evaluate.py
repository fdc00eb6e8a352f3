"""Run each case several times, with the model in .env: `uv run python -m tests.evaluate`."""

import argparse
import asyncio
import sys

from dotenv import load_dotenv
from langchain.chat_models import init_chat_model

from assistant.agent import choose_model
from assistant.fake_model import FakeModel
from tests.cases import CASES, RECORDS
from tests.evaluation import Case, problems_in_trial


async def evaluate(cases: list[Case], trials: int, judge_name: str | None) -> bool:
    model = choose_model()
    judge = init_chat_model(judge_name) if judge_name else None
    print(f"Model: {type(model).__name__}. Judge: {judge_name or 'none'}.")
    if isinstance(model, FakeModel):
        for name in [case.name for case in cases if case.needs_real_model]:
            print(f"Skipped {name}: it needs a real model.")
        cases = [case for case in cases if not case.needs_real_model]
    reliable = 0
    for case in cases:
        failures = []
        for _ in range(trials):
            try:
                problems = await problems_in_trial(case, model, RECORDS, judge)
            except Exception as error:  # one broken trial must not stop the others
                problems = [repr(error)]
            if problems:
                failures.append("; ".join(problems))
        print(f"{trials - len(failures)}/{trials} {case.name}", *failures[:1], sep=": ", flush=True)
        reliable += not failures
    print(f"{reliable} of {len(cases)} cases passed every trial.")
    return reliable == len(cases)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the cases to run (default: all)")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--judge", metavar="PROVIDER:MODEL", help="an LLM that judges the wording")
    options = parser.parse_args()
    if unknown := set(options.names) - {case.name for case in CASES}:
        parser.error(f"there is no case named {unknown.pop()!r}")
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    load_dotenv(".env", encoding="utf-8-sig")
    chosen = [case for case in CASES if case.name in options.names] or CASES
    sys.exit(0 if asyncio.run(evaluate(chosen, options.trials, options.judge)) else 1)
