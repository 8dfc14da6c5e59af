"""Looks a sentence up by its code. Each is a Jinja macro in a file under `templates/messages`."""

import hashlib
import inspect
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import resources
from typing import Any

from jinja2 import DictLoader, Environment, StrictUndefined, Template

from audit.conclude import certainty, order
from audit.report import numbers
from audit.report.template_cache import TemplateCache
from audit.text import plural, series, shorten

MACRO = re.compile(r"^\{% macro (\w+)\(.*?\{% endmacro %\}", re.MULTILINE | re.DOTALL)
BUILDS_ON = {"amount_gaps": ["selection"]}  # a task that rewords some of another's sentences
FILTERS: dict[str, Callable[..., Any]] = {
    **{
        name: function
        for module in (numbers, certainty)
        for name, function in inspect.getmembers(module, inspect.isfunction)
    },
    "losses": order.losses,
    "largest_first": order.largest_first,
    "plural": plural,
    "series": series,
    "shorten": shorten,
    "in_quotes": "“{}”".format,
}
_ENVIRONMENT = Environment(
    bytecode_cache=TemplateCache("sentence"),
    undefined=StrictUndefined,
    extensions=["jinja2.ext.do"],
)
_ENVIRONMENT.filters |= FILTERS
_ENVIRONMENT.tests |= {"has_overall_gap": certainty.has_overall_gap, "is_under": certainty.is_under}
_ENVIRONMENT.tests["leans"] = certainty.leans


@cache
def macro_sources(task: str, topic: str) -> dict[str, str]:
    """Returns each macro's text by its code, from the shared file and then the task's own."""
    folder = resources.files("audit.templates") / "messages"
    own = (folder / name / f"{topic}.jinja" for name in (*BUILDS_ON.get(task, ()), task))
    files = [folder / f"{topic}.jinja", *own]
    texts = (file.read_text(encoding="utf-8") for file in files if file.is_file())
    return {found[1]: found[0] for text in texts for found in MACRO.finditer(text)}


@cache
def compile_macro(source: str) -> Template:
    """A report uses few of the sentences, so each is compiled alone, when it is first needed."""
    nameless = re.sub(r"macro \w+", "macro sentence", source, count=1)  # so that it hides no name
    name = hashlib.sha256(source.encode()).hexdigest()
    loader = DictLoader({name: re.sub(r"\s+", " ", nameless)})  # only a loader uses the cache
    return loader.load(_ENVIRONMENT, name, _ENVIRONMENT.globals)


class Topic:
    """One file of sentences. Each is a method, which returns plain text."""

    def __init__(self, sources: Mapping[str, str], variables: Mapping[str, Any]) -> None:
        self.sources, self._variables = sources, variables
        self._macros: dict[str, Any] = {}

    def __getattr__(self, code: str) -> Callable[..., str]:
        if code not in self.sources:
            raise AttributeError(code)
        return partial(self._render, code)

    def fill(self, code: str, facts: Mapping[str, Any]) -> str:
        """Returns a sentence, given more facts than it may ask for."""
        wanted = self._macro(code).arguments
        return self._render(code, **{name: facts[name] for name in wanted if name in facts})

    def _macro(self, code: str) -> Any:
        if code not in self._macros:
            module = compile_macro(self.sources[code]).make_module(dict(self._variables))
            self._macros[code] = vars(module)["sentence"]
        return self._macros[code]

    def _render(self, code: str, /, *arguments: Any, **named: Any) -> str:
        return re.sub(" +", " ", self._macro(code)(*arguments, **named)).strip(" ")


class Messages:
    """`say.headline.sound()` is the macro `sound` in `headline.jinja`.

    Every macro sees `variables`, `say`, and the macros of `phrases.jinja` by their bare names.
    """

    def __init__(self, task: str, variables: Mapping[str, Any]) -> None:
        self._task, self._topics = task, dict[str, Topic]()
        self.variables = {**variables, "say": self}
        self.variables |= {code: getattr(self.phrases, code) for code in self.phrases.sources}

    def __getattr__(self, topic: str) -> Topic:
        if topic.startswith("_"):
            raise AttributeError(topic)
        if topic not in self._topics:
            self._topics[topic] = Topic(macro_sources(self._task, topic), self.variables)
        return self._topics[topic]
