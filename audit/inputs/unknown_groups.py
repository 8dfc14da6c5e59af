"""Which values of a group column say that the group is not known."""

import re
from dataclasses import dataclass

from audit.inputs.label_values import canonical
from audit.text import fold, is_unknown

PROTECTED_NAME = re.compile(
    r"(?<![a-z])(sex|gender|race|racial|ethnic[a-z]*|hispanic|age|disab[a-z]*|religio[a-z]*"
    r"|nationality|national origin|citizenship|marital|veteran|orientation|sexuality|pregnan[a-z]*"
    r"|caste|indigenous)(?![a-z])"
)
# Only of a person's own traits: elsewhere "Refused" or "Opt Out" is a real group.
NOT_ANSWERED = re.compile(
    r"(\w+ ){0,2}(unknown|unavailable|not (known|available|identified|declared|disclosed|provided"
    r"|reported|specified|stated|answered|recorded|collected|given))"
    r"|(did not|didn.t|does not|declined? to|refused? to) "
    r"(disclose|declare|answer|say|state|report|respond|specify|(self )?identify)"
    r"|un(declared|identified|stated)|opt(ed)? out|(patient )?(refused|declined)"
    r"|no (answer|response)|(would )?rather not say|information not provided .*"
)


def looks_protected(column: str) -> bool:
    """True if a column's name is that of a trait which laws commonly protect."""
    words = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", column)
    return bool(PROTECTED_NAME.search(words.lower()))


@dataclass(frozen=True)
class UnknownValues:
    named: frozenset[str] = frozenset()  # by --unknown, in `canonical` spelling
    personal: frozenset[str] = frozenset()  # the columns that are or look protected

    def is_named(self, value: str) -> bool:
        return canonical(value) in self.named

    def adds(self, column: str, value: str) -> bool:
        """True if the value means "not known" here, though it would not in every column."""
        words = re.sub("[ _-]+", " ", fold(value))
        is_unanswered = column in self.personal and bool(NOT_ANSWERED.fullmatch(words))
        return (self.is_named(value) or is_unanswered) and not is_unknown(value)

    def holds(self, column: str, value: str) -> bool:
        return is_unknown(value) or self.adds(column, value)
