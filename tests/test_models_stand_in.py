"""The stand-in in conversations, agents and structured output."""

import asyncio
import random
from typing import Literal, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel, Field

from helpers import ModelError, chat_model
from helpers.models.faq import PAGES, PAGES_KO
from helpers.models.pages import help_page
from tests.test_models_calls import CASES

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def model():
    return chat_model(delay=0)


@tool
def find_order(order: str) -> dict:
    """Look up an order."""
    if order == "A-0":
        raise ToolException("There is no order A-0.")
    return {"status": "shipped", "total": 30}


find_order.handle_tool_error = True


@tool
def issue_refund(order: str, amount: float) -> str:
    """Pay money back on an order."""
    return f"Refunded {amount:g} on {order}."


def chat(agent, *texts):
    return [agent.invoke({"messages": text}, THREAD)["messages"][-1].text for text in texts]


def support(model, **options):
    return create_agent(model, [find_order, issue_refund], checkpointer=InMemorySaver(), **options)


QUESTIONS = {
    "shipping time": "When will my parcel arrive? | 배송은 얼마나 걸리나요? | 언제 도착해요? | 주문한 거 언제 와요?",
    "shipping cost": "How much is shipping? | Is delivery free? | 배송비가 얼마인가요? | 택배비 있어요?",
    "shipping abroad": "Do you ship to Japan? | 해외 배송 되나요? | 일본으로도 보내 주나요?",
    "tracking": "How do I track my order? | 배송 조회는 어떻게 하나요? | 제 택배 어디 있어요?",
    "returns": "Can I return a lamp? | 반품할 수 있나요? | 반품 기간이 어떻게 돼요?",
    "refund policy": "What is your refund policy? | 환불 규정이 어떻게 되나요? | Can I get a refund?",
    "refund time": "How long does a refund take? | 환불은 며칠 걸려요? | 환불 언제 되나요?",
    "cancelling": "Can I cancel my order? | 주문을 취소하고 싶어요",
    "payment": "Can I pay by card? | Do you take PayPal? | 결제 방법은 뭐가 있나요?",
    "warranty": "How long is the warranty? | 보증 기간은 얼마나 되나요?",
    "password": "I want to reset my password | 비밀번호를 잊어버렸어요",
    "address": "How do I change my delivery address? | 배송지를 바꾸고 싶어요",
    "opening hours": "When are you open? | 영업시간이 어떻게 되나요? | 고객센터 몇 시까지 해요?",
    "gift cards": "Do gift cards expire? | 상품권 유효 기간이 있나요?",
    None: "Do you sell bicycles? | What time is it? | 자전거도 파나요? | 오늘 날씨 어때요? | Hi",
}


@pytest.mark.parametrize(
    ("question", "title"), [(q, title) for title, qs in QUESTIONS.items() for q in qs.split(" | ")]
)
def test_a_question_gets_its_page_in_its_language(model, question, title):
    korean = dict(zip(PAGES, PAGES_KO, strict=True))
    assert help_page(model, question) == (title if question.isascii() else korean.get(title))


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Context:\nA mug costs $9.\nA rug costs $70.\nQuestion: How much is a rug?", "$70"),
        ("문맥:\n머그컵은 9천 원입니다.\n러그는 7만 원입니다.\n질문: 러그는 얼마예요?", "7만"),
        ("Context:\nQuestion: How long does shipping take?", "no answer"),
        ("Context:\nA mug is red.\nA rug is blue.\nQuestion: Do you ship abroad?", "no answer"),
        ([("system", "The lamp is blue."), ("human", "Is the lamp blue?")], "The lamp is blue."),
        ([("system", "You are a shop's agent. Be brief."), ("human", "Hello!")], "How can I help"),
        ([("system", "You help with orders."), ("human", "My order is A-1.")], "Noted"),
        ("제 이름은 민지예요.", "알겠습니다"),
        ("Thanks!", "welcome"),
        ("Rewrite this question for search: When does my parcel arrive?", "shipping time"),
    ],
)
def test_it_answers_streams_and_counts(model, prompt, answer):
    message = model.invoke(prompt)
    assert message.text.startswith("[offline stand-in] ")
    assert answer in message.text
    assert "".join(piece.text for piece in model.stream(prompt)) == message.text
    assert (model.calls, model.tokens) == (2, 2 * message.usage_metadata["total_tokens"])


@pytest.mark.parametrize(
    ("fact", "question", "value"),
    [
        ("Hi, I'm Mina.", "What is my name?", "Mina"),
        ("My order number is A-77.", "What was my order number?", "A-77"),
        ("I live in Busan.", "Where do I live?", "Busan"),
        ("I prefer email.", "What do I prefer?", "email"),
        ("Do you sell hats?", "What did I ask first?", "hats"),
        ("제 이름은 민지예요.", "제 이름이 뭐였죠?", "민지"),
        ("저는 민지입니다.", "제 이름 기억하세요?", "민지"),
        ("제 주문 번호는 A-77입니다.", "제 주문 번호가 뭐였죠?", "A-77"),
    ],
)
def test_it_recalls_only_what_it_is_shown(model, fact, question, value):
    history = [("user", fact), ("ai", "Noted."), ("user", "Is shipping free?"), ("ai", "No.")]
    assert value in model.invoke([*history, question]).text
    assert value not in model.invoke([*history[2:], question]).text
    if "hats" not in fact:
        summary = model.invoke([*history, "Summarise the conversation above."]).text
        again = model.invoke(
            [("system", f"Summary so far: {summary}"), "대화를 요약해 주세요."]
        ).text
        assert "free" not in summary
        assert value in model.invoke([("system", f"Earlier summary: {again}"), question]).text


def test_langchains_own_summaries_keep_a_fact(model):
    shorten = SummarizationMiddleware(model, trigger=("messages", 4), keep=("messages", 2))
    agent = support(model, middleware=[shorten])
    replies = chat(agent, "My name is Mina.", *["Is shipping free?"] * 5, "What is my name?")
    assert replies[-1] == "[offline stand-in] You told me: My name is Mina."
    assert len(agent.get_state(THREAD).values["messages"]) < 6


def test_an_agent_asks_calls_and_answers(model):
    agent = support(model)
    replies = chat(agent, "I want a refund of $5", "A-1", "Where is A-0?", "Where is it?")
    assert "Which order" in replies[0]
    assert "Refunded 5 on A-1." in replies[1]
    assert "did not work: There is no order A-0." in replies[2]
    assert "Refunded 30 on A-2." in chat(agent, "Look up A-2 and refund it in full")[0]
    messages = agent.get_state(THREAD).values["messages"]
    ids = [message.tool_call_id for message in messages if message.type == "tool"]
    assert len(set(ids)) == len(ids) >= 4


@pytest.mark.parametrize(
    ("decision", "reply"),
    [
        ({"type": "reject", "message": "Too late."}, "not approved, so I did not do it. Too late."),
        ({"type": "reject"}, "not approved"),
        (
            {
                "type": "edit",
                "edited_action": {"name": "issue_refund", "args": {"order": "A-1", "amount": 2}},
            },
            "Refunded 2 on A-1.",
        ),
    ],
)
def test_a_reviewers_answer_ends_the_turn(model, decision, reply):
    agent = support(model, middleware=[HumanInTheLoopMiddleware({"issue_refund": True})])
    chat(agent, "Refund $9 on A-1")
    state = agent.invoke(Command(resume={"decisions": [decision]}), THREAD)
    assert "__interrupt__" not in state
    assert reply in state["messages"][-1].text


def test_an_async_agent_streams_calls_and_words(model):
    async def run():
        events = support(model).astream(
            {"messages": "A-1 어디예요?"}, THREAD, stream_mode="messages"
        )
        return [message async for message, _ in events]

    call, result, *words = asyncio.run(run())
    assert (call.tool_calls[0]["args"], result.type) == ({"order": "A-1"}, "tool")
    assert len(words) > 4
    assert "shipped" in "".join(word.text for word in words)


def test_a_handoff_is_not_reported_as_an_answer(model):
    handoff = AIMessage("", tool_calls=[{"name": "transfer_to_billing", "args": {}, "id": "1"}])
    history = ["How long does a refund take?", handoff, ToolMessage("Moved.", tool_call_id="1")]
    assert model.invoke(history).text.endswith(PAGES["refund time"])


def test_tool_choice(model):
    def names(choice, text):
        bound = model.bind_tools([find_order, issue_refund], tool_choice=choice)
        return [call["name"] for call in bound.invoke(text).tool_calls]

    assert names("none", "Where is A-1?") == names("auto", "Hi") == []
    assert names("any", "Where is my order?") == ["find_order"]
    assert names("issue_refund", "Where is A-1?") == ["issue_refund"]
    with pytest.raises(ValueError, match="names no tool"):
        names("pay", "Hi")


class Ticket(BaseModel):
    kind: Literal["question", "refund", "other"]
    order: str | None
    amount: float | None = None
    urgent: bool


class Route(TypedDict):
    next: Literal["orders", "payments", "FINISH"]


class Grade(BaseModel):
    relevant: bool
    score: Literal["yes", "no"]


class Outcome(BaseModel):
    order: str
    status: Literal["packing", "shipped"]
    total: float
    reply: str


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Refund $12 on A-4, it is urgent!", ("refund", "A-4", 12, True)),
        ("How long does a refund take?", ("question", None, None, False)),
        ("Nice shop. Not urgent.", ("other", None, None, False)),
        ("급해요. A-4 주문 5천 원 환불해 주세요.", ("refund", "A-4", 5000, True)),
    ],
)
def test_structured_output_extracts(model, text, fields):
    assert tuple(model.with_structured_output(Ticket).invoke(text).model_dump().values()) == fields


def test_structured_output_routes_by_the_prompts_own_words(model):
    rules = ("system", "Choose a team.\norders: parcels, tracking\npayments: refunds, invoices")
    route = model.with_structured_output(Route).invoke
    assert route([rules, "I want my money back"]) == {"next": "payments"}
    assert route([rules, "택배가 안 와요"]) == {"next": "orders"}
    assert route([rules, "Refund me", ("ai", "Refunded.")]) == {"next": "FINISH"}


@pytest.mark.parametrize(
    ("prompt", "relevant"),
    [
        (f"Question: When will it arrive?\nDocument: {PAGES['shipping time']}", True),
        (f"Context: {PAGES['refund time']}\nQuestion: How long does shipping take?", False),
        ("Is it relevant?\nPage: Mugs are safe in a dishwasher.\nQuestion: Are mugs safe?", True),
        ("Page: Mugs are safe in a dishwasher.\nQuestion: Do you sell bicycles?", False),
        (f"질문: 배송비가 얼마예요?\n문서: {PAGES_KO['배송비']}", True),
        (f"질문: 배송비가 얼마예요?\n문서: {PAGES_KO['반품']}", False),
    ],
)
def test_structured_output_grades(model, prompt, relevant):
    grade = model.with_structured_output(Grade).invoke(prompt)
    assert (grade.relevant, grade.score == "yes") == (relevant, relevant)


def test_a_response_format_is_filled_after_the_tools(model):
    state = support(model, response_format=Outcome).invoke({"messages": "Where is A-3?"}, THREAD)
    outcome = state["structured_response"]
    assert (outcome.order, outcome.status, outcome.total) == ("A-3", "shipped", 30)
    assert outcome.reply.startswith("[offline stand-in]")


def test_a_form_that_it_cannot_fill_is_an_error_and_no_loop(model):
    class Code(BaseModel):
        code: str = Field(pattern="^Z{9}$")

    with pytest.raises(ModelError, match="malformed"):
        chat(support(model, response_format=Code), "Hello")
    assert model.calls == 1


def test_any_jumble_gets_a_repeatable_reply_with_whole_calls(model):
    rng = random.Random(0)
    words = [word for case in CASES for _, text in case["messages"] for word in text.split()]
    words += ["", "\n", "'", '"', "Question:", "Context:", "$", "-", "9" * 40, "😀", "summarise"]
    for _ in range(150):
        tools = rng.choice(CASES)["tools"]
        texts = [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(3)]
        prompt = list(zip(("user", "ai", "user"), texts, strict=True))
        bound = model.bind_tools(tools, tool_choice=rng.choice([None, "any", "none"]))
        first, second = bound.invoke(prompt), bound.invoke(prompt)
        assert first.text or first.tool_calls
        assert first.text == second.text
        assert [c["args"] for c in first.tool_calls] == [c["args"] for c in second.tool_calls]
        needs = {
            t["function"]["name"]: t["function"]["parameters"].get("required", []) for t in tools
        }
        assert all(set(needs[call["name"]]) <= set(call["args"]) for call in first.tool_calls)


def test_a_reply_that_quotes_another_stand_in_is_labelled_once(model):
    @tool
    def ask_orders(question: str) -> str:
        """Look up where an order is."""
        return model.invoke("When are you open?").text

    result = create_agent(model, [ask_orders]).invoke({"messages": ["Where is my order A-1?"]})
    assert [message.text for message in result["messages"][2:]] == [
        f"[offline stand-in] {PAGES['opening hours']}"
    ] * 2


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("초록색을 좋아해요. 기억해 주세요.", "remember_fact"),
        ("제 색을 기억하나요?", "search_memories"),
    ],
)
def test_asking_what_it_remembers_saves_nothing(model, text, name):
    @tool
    def remember_fact(fact: str) -> None:
        """고객이 기억해 달라고 하면 사실을 저장합니다."""

    @tool
    def search_memories(query: str) -> None:
        """고객에 관해 기억하고 있는 내용을 검색합니다."""

    reply = model.bind_tools([remember_fact, search_memories]).invoke(text)
    assert [call["name"] for call in reply.tool_calls] == [name]
