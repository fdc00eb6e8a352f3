from wcwidth import wcswidth

from helpers import Desk
from helpers.course.lessons import lessons
from helpers.desk.records import AuditEntry
from scripts.execution import execute
from tests.lessons import read


def test_both_editions_can_work_on_one_desk(tmp_path):
    for code in ("en", "ko"):
        notebook = read(next(lesson.path for lesson in lessons(code) if lesson.number == 7))
        last = next(n for n, cell in enumerate(notebook.cells) if "shop.audit" in cell.source)
        notebook.cells = notebook.cells[: last + 1]
        execute(notebook, COURSE_HOME=str(tmp_path))
    with Desk(tmp_path / "desk.sqlite") as desk:
        assert [refund.ticket_id for refund in desk.refunds()] == ["T-102", "T-302"]
        assert [refund.currency for refund in desk.refunds()] == ["USD", "KRW"]


def test_audit_columns_line_up_for_korean_and_english_names():
    for name in ("day shift", "야간 담당자", "김"):
        line = str(AuditEntry("T-1", "", name, "approved", "why"))
        assert [wcswidth(cell) for cell in line.split("\t")] == [12, 12, 3]
