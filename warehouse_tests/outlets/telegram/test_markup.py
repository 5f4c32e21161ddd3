from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse.outlets.telegram.markup import LIMIT, Line, messages

TEXTS = st.builds(
    lambda text, times: text * times, st.text("<>&\"'a😀_*. \n\x00\ud800", max_size=8), st.integers(0, 1500)
)
LINES = st.lists(st.builds(Line, TEXTS, st.sampled_from(["", "b", "code"])), max_size=8)


def shown(message):
    return "".join(ElementTree.fromstring(f"<p>{message}</p>").itertext())


def letters(text):
    return [letter for letter in text if letter.isprintable() and letter != " "]


@given(LINES)
@settings(deadline=None, database=None, max_examples=60)
def test_any_text_arrives_whole_in_messages_that_fit_and_have_the_heading(lines):
    sent = messages(lines, [Line("Heading", "i")])
    assert all(len(message.encode("utf-16-le")) // 2 <= LIMIT for message in sent)
    assert all(shown(message).startswith("Heading\n") for message in sent)
    arrived = "".join(shown(message).removeprefix("Heading") for message in sent)
    assert letters(arrived) == letters("".join(line.text for line in lines))


def test_a_paragraph_is_not_cut():
    sent = messages([line for n in range(40) for line in (Line(f"Check {n}", "b"), Line("x" * 250), Line())])
    assert len(sent) == 3
    assert all(message.startswith("<b>Check") and message.endswith("x") for message in sent)
