"""A mandate in plain words, so that whoever sets one can see that it says what they meant."""

from collections import Counter

from paraph.bank.mandates.mandate import ANYONE, Mandate, Rule

COUNTS = {1: "one", 2: "two", 3: "three", 4: "four"}


def in_words(mandate: Mandate) -> list[str]:
    """A sentence for each rule, limit and referral."""
    sentences = [f"{_when(rule)}: {_who(rule, mandate)}." for rule in mandate.rules]
    ceilings = [rule.up_to for rule in mandate.rules if rule.up_to is not None]
    if len(ceilings) == len(mandate.rules):
        sentences.append(f"Above {_money(max(ceilings))}: nobody.")
    sentences += [
        f"The signature of {name} does not count above {_money(most)}." for name, most in mandate.limits.items()
    ]
    if mandate.always_refer:
        sentences.append("A clerk sees every cheque.")
    elif mandate.refer_above is not None:
        sentences.append(f"A clerk sees every cheque above {_money(mandate.refer_above)}.")
    return sentences


def _when(rule: Rule) -> str:
    amounts = "Any amount" if rule.up_to is None else f"Up to {_money(rule.up_to)}"
    days = [f"{word} {day}" for word, day in (("from", rule.first_day), ("until", rule.last_day)) if day]
    return ", ".join([amounts, *days])


def _who(rule: Rule, mandate: Mandate) -> str:
    def described(place: str, count: int) -> str:
        if place == ANYONE:
            other = "" if count == len(rule.signed_by) else " other"
            return f"any {COUNTS[count]}{other} signer{'s' if count > 1 else ''}"
        if place in mandate.groups:
            return f"{COUNTS[count]} of {place} ({', '.join(mandate.groups[place])})"
        return place

    places = sorted(Counter(rule.signed_by).items(), key=lambda each: each[0] == ANYONE)
    return " and ".join(described(place, count) for place, count in places)


def _money(minor_units: int) -> str:
    return f"{minor_units // 100:,}.{minor_units % 100:02}"
