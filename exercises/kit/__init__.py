"""What every check is written with. docs/exercises.md is the manual.

A check uses it as `from .. import kit`, or imports names with `from ..kit import ...`.
It uses only LangGraph's public names.
"""

# ruff: noqa: F401
from helpers.course.verdicts import Rows, Wrong
from helpers.language import N_, _

from .answers import (
    fail_if_truthy_approves,
    require_async_function,
    require_built_graph,
    require_cache,
    require_called,
    require_checkpointer,
    require_function,
    require_graph,
    require_messages,
    require_paid_if_approved,
    require_pure_call,
    require_text,
    require_tool,
    require_unpaid,
    require_update,
)
from .approvals import APPROVE, REJECT, approval_requests, edit, resume_value
from .currency import money
from .defining import exercise
from .errors import diagnosis_of
from .event_loop import is_on_event_loop, now, run_async
from .fakes import WatchedCache, database_race, offered_tools, queued_model
from .messages import (
    UNREADABLE_ARGUMENTS,
    calling,
    of_type,
    outline,
    require_paired_calls,
    result_for,
    texts,
    tool_call,
    unpaired_ids,
)
from .requirements import (
    differs,
    fail,
    fail_if,
    fail_on,
    given,
    must_raise,
    outcome,
    require,
    require_equal,
)
from .runs import AsyncRun, Login, Run, call_tool, graph_of, new_thread
from .silent_mistakes import QUOTED_END, require_no_silent_mistakes
from .structure import (
    cache_policies,
    has_input_schema,
    has_reducer,
    node_runnables,
    nodes_with_router,
    require_no_findings,
    static_edges,
)
