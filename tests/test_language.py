import re
from string import Formatter

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po

from engine.base.language import CATALOGUES, LANGUAGES, _, in_this_language, language
from stoker import ROOT

FOLDERS = ("engine", "pages", "stoker", "store")


def marked_messages():
    keywords = DEFAULT_KEYWORDS | {"N_": None}
    folders = (ROOT / name for name in FOLDERS)
    return {found[2] for folder in folders for found in extract_from_dir(folder, keywords=keywords)}


def fields(text):
    return sorted(
        (name, form) for _text, name, form, _ in Formatter().parse(text) if name is not None
    )


@pytest.mark.parametrize("code", sorted(LANGUAGES.keys() - {"en"}))
def test_every_message_is_translated_with_the_same_fields(code):
    with (CATALOGUES / f"{code}.po").open("rb") as source:
        translations = {entry.id: entry.string for entry in read_po(source) if entry.id}
    wanted = marked_messages()
    assert wanted - translations.keys() == set(), "add these to the catalogue"
    assert translations.keys() - wanted == set(), "remove these from the catalogue"
    for message, translation in translations.items():
        if isinstance(message, tuple):
            message, translation = message[-1], translation[0]
        assert translation and fields(translation) == fields(message), message


def test_a_task_keeps_the_language_of_whoever_asked_for_it():
    before = language.set("zh")
    task = in_this_language(lambda: _("Heat rate"))
    language.reset(before)
    assert (task(), _("Heat rate")) == ("热耗率", "Heat rate")


def test_no_message_hides_from_extraction_in_an_f_string():
    hidden = re.compile(r"""\bf["'].*\{[^}]*\b_\(["']""")
    paths = [path for name in FOLDERS for path in (ROOT / name).rglob("*.py")]
    assert [path for path in paths if hidden.search(path.read_text(encoding="utf-8"))] == []
