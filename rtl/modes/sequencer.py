"""Rules as logic."""

from collections.abc import Mapping, Sequence

from amaranth import Cat, Const, Signal, Value

from .pace import Pace
from .rules import IDLE, Rule


def flags_of(rules: Sequence[Rule]) -> set[str]:
    return {word.lstrip("~") for rule in rules for word in rule.when.split()}


class Sequencer:
    """Fires one rule at a time. If relaxed, that takes four cycles: match, check for room, decode, act."""

    def __init__(self, pace: Pace, rules: Sequence[Rule]) -> None:
        self._pace = pace
        states = dict.fromkeys(rule.state for rule in rules)
        self.states = {
            name: Signal(init=name == IDLE, name=f"in_{name.replace(' ', '_')}") for name in states
        }
        guarded = [
            name for name in states if name != "refuse" and all(r.when for r in rules if r.state == name)
        ]
        self._own, self._refusals = list(rules), [Rule(name, goto="refuse") for name in guarded]
        self._fires = Signal(len(rules) + len(guarded), name="fires")
        self._controls: dict[str, Signal] = {}

    def named(self, prefix: str) -> list[str]:
        """The rest of each control's name that starts so."""
        names = {name for rule in self._own for name in rule.controls if name.startswith(prefix)}
        return sorted(name.removeprefix(prefix) for name in names)

    def early(self, name: str) -> Value | None:
        """Whether a rule with this control fires, a stage before it acts. None if no rule has it."""
        fires = [self._fires[n] for n, rule in enumerate(self._own) if name in rule.controls]
        return Cat(fires).any() if fires else None

    def get(self, name: str) -> Signal | None:
        """The same, in the cycle in which it acts."""
        if name not in self._controls and (early := self.early(name)) is not None:
            self._controls[name] = self._pace.stage(name, early)
        return self._controls.get(name)

    def __getitem__(self, name: str) -> Value:
        control = self.get(name)
        return Const(0) if control is None else control

    def by_byte(self, name: str, **masks: Value) -> Value | None:
        """A select for each byte: the mask of whichever of these controls is set."""
        terms = [(self.early(control), mask) for control, mask in masks.items()]
        built = [mask & early.replicate(len(mask)) for early, mask in terms if early is not None]
        if not built:
            return None
        return self._pace.stage(name, Cat(Cat(term[n] for term in built).any() for n in range(len(built[0]))))

    def drive(self, flags: Mapping[str, Value], *, valid: Value, quiet: Value, room: Value) -> None:
        pace, m = self._pace, self._pace.m
        rules = [*self._own, *self._refusals]

        def fits(rule: Rule) -> Value:
            return Cat(
                ~flags[word[1:]] if word[0] == "~" else flags[word] for word in rule.when.split()
            ).all()

        phase = Signal(3, init=1, name="phase")
        if pace.relaxed:
            m.d.sync += phase.eq(Cat(phase == 0, phase))
        looks = {name: state & valid & phase[0] for name, state in self.states.items()}
        matches = pace.stage("matches", Cat(looks[rule.state] & fits(rule) for rule in self._own))
        tried = pace.stage("tried", Cat(looks[rule.state] for rule in self._refusals))
        fires = [
            matches[n] & (quiet if rule.wait else 1) & (room if rule.to else 1)
            for n, rule in enumerate(self._own)
        ]
        for n, refusal in enumerate(self._refusals):
            others = (matches[k] for k, rule in enumerate(self._own) if rule.state == refusal.state)
            fires.append(tried[n] & ~Cat(others).any())
        m.d["sync" if pace.relaxed else "comb"] += self._fires.eq(Cat(fires))

        def any_of(numbers: Sequence[int]) -> Value:
            return Cat(self._fires[n] for n in numbers).any()

        ends = self["take"] & flags["last"]
        for name, state in self.states.items():
            enters = any_of([n for n, rule in enumerate(rules) if rule.goto == name])
            leaves = any_of([n for n, rule in enumerate(rules) if rule.state == name and rule.goto])
            m.d.sync += state.eq(enters | state & ~leaves)
            with m.If(ends):
                m.d.sync += state.eq(name == IDLE)
