"""Lesson 16 promises that its capstone needs no cell above it."""

from helpers.course.lessons import lessons
from scripts.execution import execute
from tests.lessons import solved, text_of


def test_the_capstone_is_solved_in_a_new_kernel_and_its_chat_asks_for_approval():
    notebook = solved(next(lesson for lesson in lessons() if lesson.number == 16))
    start = [cell.source.startswith("## Capstone") for cell in notebook.cells].index(True)
    notebook.cells = notebook.cells[start:]
    notebook.cells[-1].source += "\nchat.send(ideas[0])\nprint(agent.get_state(thread).interrupts)"
    printed = "\n".join(text_of(cell) for cell in execute(notebook).cells if "outputs" in cell)
    assert "16.4: solved" in printed and "'name': 'refund_order'" in printed
